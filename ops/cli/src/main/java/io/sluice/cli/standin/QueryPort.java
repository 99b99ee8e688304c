package io.sluice.cli.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.Io;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.client.Credentials;
import io.sluice.core.protocol.Names;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Enough of MySQL's wire protocol for a driver to log in and run statements. */
final class QueryPort implements AutoCloseable {
    /** Protocol 4.1, with a scrambled password and a named plug-in. */
    private static final int CAPABILITIES = 0x0008_8201;

    private static final byte[] OK = {0, 0, 0, 2, 0, 0, 0};
    private static final byte[] END = {(byte) 0xFE, 0, 0, 2, 0};
    private static final int QUERY = 3;
    private static final int TEXT_TYPE = 0xFD;
    private static final int UTF8 = 33;

    private final ServerSocket listener = Io.call(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    private final Credentials account;
    private final Tables tables;
    private final StandIn.Gate gate;

    QueryPort(Credentials account, Tables tables, StandIn.Gate gate) {
        this.account = account;
        this.tables = tables;
        this.gate = gate;
        Parallel.THREADS.execute(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() {
        Io.run(listener::close);
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                Parallel.THREADS.execute(() -> new Session(socket).serve());
            }
        } catch (IOException closed) {
            // The stand-in has stopped.
        }
    }

    private final class Session {
        private final Socket socket;
        private final ByteSink pending = new ByteSink();
        private int sequence;

        Session(Socket socket) {
            this.socket = socket;
        }

        void serve() {
            try (socket) {
                for (boolean open = logIn(); open; ) {
                    byte[] command = receive();
                    String sql = new String(command, 1, command.length - 1, UTF_8);
                    open = command[0] == QUERY && gate.passes(sql, false);
                    if (open) {
                        answer(sql);
                        open = gate.passes(sql, true);
                    }
                }
            } catch (IOException | NoSuchAlgorithmException gone) {
                // The client has left.
            }
        }

        private boolean logIn() throws IOException, NoSuchAlgorithmException {
            String salt = Names.newToken().substring(0, 20);
            ByteSink greeting = new ByteSink();
            raw("\n5.7.99\0\1\0\0\0" + salt.substring(0, 8) + "\0", greeting);
            greeting.writeNumber(CAPABILITIES, 2);
            greeting.writeByte(UTF8);
            greeting.writeNumber(2, 2);
            greeting.writeNumber(CAPABILITIES >>> 16, 2);
            greeting.writeByte(salt.length() + 1);
            greeting.writeZeros(10);
            raw(salt.substring(8) + "\0mysql_native_password\0", greeting);
            send(greeting.toByteArray());

            MessageDigest sha = MessageDigest.getInstance("SHA-1");
            byte[] once = sha.digest(account.password().getBytes(UTF_8));
            byte[] twice = sha.digest(once);
            sha.update(salt.getBytes(UTF_8));
            byte[] proof = sha.digest(twice);
            ByteSink expected = new ByteSink();
            raw(account.user() + "\0", expected);
            expected.writeByte(proof.length);
            IntStream.range(0, proof.length).forEach(i -> expected.writeByte(proof[i] ^ once[i]));
            boolean admitted =
                    Arrays.equals(expected.toByteArray(), Arrays.copyOfRange(receive(), 32, 32 + expected.size()));
            send(admitted ? OK : error("28000", "Access denied for user"));
            flush();
            return admitted;
        }

        private void answer(String sql) {
            Tables.Result result;
            try {
                result = tables.run(sql);
            } catch (SluiceException e) {
                send(error("HY000", "errCode = 2, detailMessage = " + e.getMessage()));
                return;
            }
            if (result.header().isEmpty()) {
                send(OK);
                return;
            }
            send(new byte[] {(byte) result.header().size()});
            for (String name : result.header()) {
                ByteSink column = cells(List.of("def", "", "", "", name, name));
                column.write(new byte[] {12, UTF8, 0, -1, -1, 0, 0, (byte) TEXT_TYPE, 0, 0, 0, 0, 0}, 0, 13);
                send(column.toByteArray());
            }
            send(END);
            result.rows().forEach(row -> send(cells(row).toByteArray()));
            send(END);
        }

        private byte[] receive() throws IOException {
            flush();
            DataInputStream in = new DataInputStream(socket.getInputStream());
            int header = Integer.reverseBytes(in.readInt());
            sequence = (header >>> 24) + 1;
            byte[] packet = new byte[header & 0xFF_FFFF];
            in.readFully(packet);
            return packet;
        }

        private void send(byte[] packet) {
            pending.writeNumber(packet.length, 3);
            pending.writeByte(sequence++);
            pending.write(packet, 0, packet.length);
        }

        private void flush() throws IOException {
            socket.getOutputStream().write(pending.array(), 0, pending.size());
            pending.clear();
        }
    }

    private static byte[] error(String state, String message) {
        ByteSink packet = new ByteSink();
        packet.writeByte(0xFF);
        packet.writeNumber(1105, 2);
        raw("#" + state + message, packet);
        return packet.toByteArray();
    }

    private static ByteSink cells(List<? extends @Nullable Object> values) {
        ByteSink packet = new ByteSink();
        for (Object value : values) {
            int length = value == null ? 0 : value.toString().getBytes(UTF_8).length;
            if (value == null) {
                packet.writeByte(0xFB);
            } else {
                packet.writeNumber(length < 0xFB ? length : (long) length << 8 | 0xFD, length < 0xFB ? 1 : 4);
                raw(value.toString(), packet);
            }
        }
        return packet;
    }

    private static void raw(String text, ByteSink out) {
        byte[] bytes = text.getBytes(UTF_8);
        out.write(bytes, 0, bytes.length);
    }
}
