package io.sluice.core.client;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;

/** The process's HTTP clients. None follows a redirect, so credentials go only where they were addressed. */
public final class Http {
    public static final MediaType TEXT = MediaType.get("text/plain; charset=utf-8");
    public static final MediaType BINARY = MediaType.get("application/octet-stream");

    private static final int MAX_ERROR_BYTES = 1 << 16;

    /** For calls that are safe to repeat: one that meets a dead pooled connection is sent again. */
    private static final OkHttpClient POOLED = new OkHttpClient.Builder()
            .followRedirects(false)
            .connectTimeout(Duration.ofSeconds(5))
            .socketFactory(new BufferedSockets())
            .connectionPool(new ConnectionPool(32, 20, TimeUnit.SECONDS))
            .readTimeout(Duration.ofMinutes(10))
            .writeTimeout(Duration.ZERO)
            .build();

    private static final OkHttpClient ONCE = POOLED.newBuilder()
            .connectionPool(new ConnectionPool(0, 1, TimeUnit.SECONDS))
            .retryOnConnectionFailure(false)
            .readTimeout(Duration.ZERO)
            .build();

    public interface ResponseReader<T> {
        T read(Response response) throws IOException;
    }

    public interface BodyWriter {
        void write(OutputStream out) throws IOException;
    }

    private Http() {}

    public static HttpUrl url(String text) {
        HttpUrl url = HttpUrl.parse(text);
        // The text is not echoed, since it may hold a password.
        if (url == null) {
            throw new SluiceException("the URL is not an HTTP address such as http://host:8123");
        }
        if (!url.username().isEmpty() || !url.password().isEmpty() || url.query() != null) {
            throw new SluiceException("the URL must hold no user, password or parameters; give those separately");
        }
        return url;
    }

    /** Whether what is sent to this URL is encrypted, or stays on this machine. */
    public static boolean isPrivate(String url) {
        return url(url).isHttps() || isLoopback(url(url).host());
    }

    public static boolean isLoopback(String host) {
        try {
            return Arrays.stream(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            return false;
        }
    }

    /** A body that is produced while it is sent. */
    public static RequestBody streamed(BodyWriter writer) {
        return new RequestBody() {
            @Override
            public MediaType contentType() {
                return BINARY;
            }

            @Override
            public void writeTo(BufferedSink sink) throws IOException {
                writer.write(sink.outputStream());
            }
        };
    }

    /** Fails unless a ClickHouse node answers at the URL. It takes no account. */
    public static void ping(String url) {
        Request request = new Request.Builder()
                .url(url(url).newBuilder().addPathSegment("ping").build())
                .build();
        if (!call(request, "ClickHouse at " + url, true, Response::isSuccessful)) {
            throw new HttpException(HttpException.UNAVAILABLE, url + " does not answer as ClickHouse does");
        }
    }

    /** Calls one of Sluice's services, whose refusals are a status and a line of text. */
    public static <T> T callService(Request request, String service, boolean repeatable, Class<T> reply) {
        return call(request, service, repeatable, response -> {
            if (!response.isSuccessful()) {
                throw new HttpException(response.code(), service + ": " + errorText(response));
            }
            return Json.read(response.body().string(), reply);
        });
    }

    /** Sends a request at most once, and gives up if the other side does not answer for so long. */
    public static <T> T callOnce(Request request, String service, Duration silence, ResponseReader<T> reader) {
        return call(ONCE.newBuilder().readTimeout(silence).build(), request, service, reader);
    }

    static <T> T call(Request request, String service, boolean repeatable, ResponseReader<T> reader) {
        return call(repeatable ? POOLED : ONCE, request, service, reader);
    }

    private static <T> T call(OkHttpClient client, Request request, String service, ResponseReader<T> reader) {
        try (Response response = client.newCall(request).execute()) {
            return reader.read(response);
        } catch (IOException e) {
            throw new HttpException(HttpException.UNAVAILABLE, "no answer from " + service + ": " + e.getMessage(), e);
        }
    }

    public static String errorText(Response response) throws IOException {
        return response.peekBody(MAX_ERROR_BYTES).string().strip();
    }
}
