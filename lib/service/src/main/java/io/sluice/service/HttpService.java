package io.sluice.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.ArrayByteBufferPool;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server. */
public final class HttpService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpService.class);
    /** Large reads keep the CPU that an upload costs low, and a query's arguments arrive in a header. */
    private static final int BUFFER_BYTES = 1 << 18;

    private static final int MAX_HEADER_BYTES = 1 << 20;
    private static final int MAX_CONNECTIONS = 1024;

    public interface Endpoint {
        /** Returns the reply's body. A {@link SluiceException} becomes a refusal with its message. */
        byte[] handle(Call call) throws IOException;
    }

    private final GracefulHandler calls;
    private final Duration stopLimit;
    private final Server server;
    private final ServerConnector connector;

    /** Serves on loopback without TLS. */
    public HttpService(int port, Endpoint endpoint) {
        this(Listener.onLoopback(port), endpoint);
    }

    public HttpService(Listener listener, Endpoint endpoint) {
        HttpConfiguration configuration = new HttpConfiguration();
        configuration.setSendServerVersion(false);
        configuration.setRequestHeaderSize(MAX_HEADER_BYTES);
        configuration.setInputBufferSize(BUFFER_BYTES);
        server = new Server(null, null, new ArrayByteBufferPool(0, -1, BUFFER_BYTES));
        connector = new ServerConnector(server, listener.tls(), new HttpConnectionFactory(configuration));
        connector.setHost(listener.host());
        connector.setPort(listener.port());
        connector.setIdleTimeout(listener.idleLimit().toMillis());

        server.addConnector(connector);
        server.addBean(new NetworkConnectionLimit(MAX_CONNECTIONS, server));
        stopLimit = listener.stopLimit();
        calls = new GracefulHandler(new Handler.Abstract() {
            @Override
            public boolean handle(Request request, Response response, Callback callback) {
                response.getHeaders().put(HttpHeader.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8");
                response.write(true, ByteBuffer.wrap(answer(endpoint, request, response)), callback);
                return true;
            }
        });
        server.setHandler(calls);
        try {
            server.start();
        } catch (Exception e) {
            throw new SluiceException(
                    "cannot listen on " + listener.host() + ":" + listener.port() + ": "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
                    e);
        }
    }

    /** The reply to {@code /health} of a service that is well for as long as its node is. */
    public static String health(String nodeUrl) {
        Http.ping(nodeUrl);
        return Json.write(Map.of("status", "ok"));
    }

    public int port() {
        return connector.getLocalPort();
    }

    /** Waits until the server is closed. */
    public void join() throws InterruptedException {
        server.join();
    }

    /** Refuses new calls, and gives running ones time to end. */
    @Override
    public void close() {
        try {
            calls.shutdown()
                    .completeOnTimeout(null, stopLimit.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            server.stop();
        } catch (Exception e) {
            throw new SluiceException("cannot stop the server", e);
        }
    }

    private static byte[] answer(Endpoint endpoint, Request request, Response response) {
        try {
            return endpoint.handle(new Call(request));
        } catch (SluiceException e) {
            response.setStatus(e instanceof HttpException refusal ? refusal.status() : HttpException.BAD_REQUEST);
            return e.getMessage().getBytes(UTF_8);
        } catch (IOException | RuntimeException e) {
            LOG.error("{} {} failed", request.getMethod(), request.getHttpURI().getPath(), e);
            // A full disk, say, may pass.
            response.setStatus(
                    e instanceof IOException || e instanceof UncheckedIOException ? HttpException.UNAVAILABLE : 500);
            return e.toString().getBytes(UTF_8);
        }
    }
}
