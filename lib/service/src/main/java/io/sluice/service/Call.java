package io.sluice.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** One request. */
public final class Call {
    private static final int MAX_MESSAGE_BYTES = 64 << 20;

    private final Request request;

    Call(Request request) {
        this.request = request;
    }

    public String method() {
        return request.getMethod();
    }

    /** The path's segments, still percent-encoded: none can hide a separator. */
    public List<String> path() {
        return Arrays.stream(request.getHttpURI().getPath().split("/")).skip(1).toList();
    }

    public @Nullable String header(String name) {
        return request.getHeaders().get(name);
    }

    public String parameter(String name) {
        return optionalParameter(name).orElseThrow(() -> new SluiceException("the parameter " + name + " is missing"));
    }

    public Optional<String> optionalParameter(String name) {
        return Optional.ofNullable(Request.extractQueryParameters(request).getValue(name));
    }

    public long numberParameter(String name) {
        try {
            return Long.parseLong(parameter(name));
        } catch (NumberFormatException e) {
            throw new SluiceException("the parameter " + name + " is not a number", e);
        }
    }

    public <T> T jsonParameter(String name, Class<T> type) {
        return Json.read(parameter(name), type);
    }

    public InputStream body() {
        return Request.asInputStream(request);
    }

    public <T> T message(Class<T> type) throws IOException {
        byte[] bytes = body().readNBytes(MAX_MESSAGE_BYTES + 1);
        if (bytes.length > MAX_MESSAGE_BYTES) {
            throw new SluiceException("the message is over " + (MAX_MESSAGE_BYTES >> 20) + " MiB");
        }
        return Json.read(new String(bytes, UTF_8), type);
    }

    public HttpException unknown() {
        return new HttpException(HttpException.NOT_FOUND, "there is no such endpoint");
    }
}
