package io.sluice.core.client;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Sockets that send in large writes. OkHttp writes 8 KiB at a time, and the receiver, on a database host, would be
 * woken for each. It flushes at the end of every request.
 */
final class BufferedSockets extends SocketFactory {
    private static final int BUFFER_BYTES = 1 << 18;

    @Override
    public Socket createSocket() throws IOException {
        Socket socket = new Socket() {
            private @Nullable OutputStream out;

            @Override
            public synchronized OutputStream getOutputStream() throws IOException {
                if (out == null) {
                    out = new BufferedOutputStream(super.getOutputStream(), BUFFER_BYTES);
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

    private static UnsupportedOperationException unconnectedOnly() {
        return new UnsupportedOperationException("OkHttp connects its sockets itself");
    }
}
