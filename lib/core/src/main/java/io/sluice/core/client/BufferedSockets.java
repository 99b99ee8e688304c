package io.sluice.core.client;

import io.sluice.core.Io;
import io.sluice.core.bytes.ByteSink;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
import javax.net.SocketFactory;
import okio.AsyncTimeout;
import org.jspecify.annotations.Nullable;

/**
 * Sockets that send in large writes. OkHttp writes 8 KiB at a time, and the receiver, on a database host, would be
 * woken for each. It flushes at the end of every request.
 */
final class BufferedSockets extends SocketFactory {
    private static final int BUFFER_BYTES = 1 << 20;

    /** In place of OkHttp's own limit, which wakes its timer thread for each of those small writes. */
    private static final int WRITE_LIMIT_MINUTES = 10;

    @Override
    public Socket createSocket() throws IOException {
        Socket socket = new Socket() {
            private @Nullable OutputStream out;

            @Override
            public synchronized OutputStream getOutputStream() throws IOException {
                if (out == null) {
                    out = new GrowingBuffer(this, super.getOutputStream());
                }
                return out;
            }
        };
        socket.setTcpNoDelay(true);
        return socket;
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw unconnectedOnly();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw unconnectedOnly();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw unconnectedOnly();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw unconnectedOnly();
    }

    /** Most connections only ever send a short statement, and so never need the whole buffer. */
    private static final class GrowingBuffer extends OutputStream {
        private final OutputStream socket;
        private final ByteSink held = new ByteSink();

        private final AsyncTimeout timeout;

        GrowingBuffer(Socket owner, OutputStream socket) {
            this.timeout = new AsyncTimeout() {
                @Override
                protected void timedOut() {
                    Io.run(owner::close);
                }
            };
            timeout.timeout(WRITE_LIMIT_MINUTES, TimeUnit.MINUTES);
            this.socket = socket;
        }

        @Override
        public void write(int value) {
            held.writeByte(value);
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            held.write(bytes, from, length);
            if (held.size() >= BUFFER_BYTES) {
                flush();
            }
        }

        @Override
        public void flush() throws IOException {
            timeout.enter();
            try {
                socket.write(held.array(), 0, held.size());
            } finally {
                timeout.exit();
            }
            held.clear();
        }

        @Override
        public void close() throws IOException {
            try (socket) {
                flush();
            }
        }
    }

    private static UnsupportedOperationException unconnectedOnly() {
        return new UnsupportedOperationException("OkHttp connects its sockets itself");
    }
}
