package io.sluice.service;

import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.ArrayByteBufferPool;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server. */
public final class HttpService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpService.class);
    /** Large reads keep the CPU that an upload costs low, and a query's arguments arrive in a header. */
    private static final int BUFFER_BYTES = 1 << 18;

    private static final int MAX_HEADER_BYTES = 1 << 20;
    private static final Duration IDLE_LIMIT = Duration.ofMinutes(10);

    public interface Endpoint {
        /** Returns the reply's body. A {@link SluiceException} becomes a refusal with its message. */
        String handle(Call call) throws IOException;
    }

    private final Server server;
    private final ServerConnector connector;

    /** @param port 0 for any free one */
    public HttpService(String host, int port, Endpoint endpoint) {
        HttpConfiguration configuration = new HttpConfiguration();
        configuration.setSendServerVersion(false);
        configuration.setRequestHeaderSize(MAX_HEADER_BYTES);
        configuration.setInputBufferSize(BUFFER_BYTES);
        server = new Server(null, null, new ArrayByteBufferPool(0, -1, BUFFER_BYTES));
        connector = new ServerConnector(server, new HttpConnectionFactory(configuration));
        connector.setHost(host);
        connector.setPort(port);
        connector.setIdleTimeout(IDLE_LIMIT.toMillis());
        server.addConnector(connector);
        server.setHandler(new Handler.Abstract() {
            @Override
            public boolean handle(Request request, Response response, Callback callback) {
                response.getHeaders().put(HttpHeader.CONTENT_TYPE, "text/plain; charset=utf-8");
                Content.Sink.write(response, true, answer(endpoint, request, response), callback);
                return true;
            }
        });
        try {
            server.start();
        } catch (Exception e) {
            throw new SluiceException(
                    "cannot listen on " + host + ":" + port + ": "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
                    e);
        }
    }

    public int port() {
        return connector.getLocalPort();
    }

    /** Waits until the server is closed. */
    public void join() throws InterruptedException {
        server.join();
    }

    @Override
    public void close() {
        try {
            server.stop();
        } catch (Exception e) {
            throw new SluiceException("cannot stop the server", e);
        }
    }

    private static String answer(Endpoint endpoint, Request request, Response response) {
        try {
            return endpoint.handle(new Call(request));
        } catch (SluiceException e) {
            response.setStatus(e instanceof HttpException refusal ? refusal.status() : HttpException.BAD_REQUEST);
            return e.getMessage();
        } catch (IOException | RuntimeException e) {
            LOG.error("{} {} failed", request.getMethod(), request.getHttpURI().getPath(), e);
            response.setStatus(500);
            return e.toString();
        }
    }
}
