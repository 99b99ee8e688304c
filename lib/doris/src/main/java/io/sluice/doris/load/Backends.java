package io.sluice.doris.load;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import io.sluice.core.commit.Access;
import io.sluice.doris.Doris;
import java.io.IOException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Decides which addresses beside the frontend's may be sent the password. */
final class Backends {
    private final Doris doris;
    private final Access access;
    private Set<String> known = Set.of();

    Backends(Doris doris, Access access) {
        this.doris = doris;
        this.access = access;
    }

    /** Fails unless a frontend answers, and takes the account. */
    synchronized void refresh() {
        Request request = new Request.Builder()
                .url(doris.http().newBuilder().addPathSegments("api/backends").build())
                .header("Authorization", doris.account().header())
                .build();
        JsonNode reply = Http.callOnce(request, "Doris at " + doris.http(), access.patience(), this::json);
        if (!reply.path("data").path("backends").isArray()) {
            throw new SluiceException("Doris at " + doris.http() + " does not list its backends: "
                    + reply.path("msg").asText() + " " + reply.path("data").asText());
        }
        Set<String> listed = new HashSet<>(doris.furtherBackends());
        reply.path("data")
                .path("backends")
                .forEach(backend -> listed.add(backend.path("ip").asText() + ":"
                        + backend.path("http_port").asInt()));
        known = listed.stream()
                .map(address -> HttpUrl.parse("http://"
                        + (address.matches("[^\\[]*:.*:.*") ? address.replaceFirst("(.*):", "[$1]:") : address)))
                .filter(Objects::nonNull)
                .map(Backends::address)
                .collect(toSet());
    }

    /** @param given as Doris sent it, which can be with the password in it */
    synchronized HttpUrl admit(@Nullable String given) {
        HttpUrl url = given == null ? null : HttpUrl.parse(given);
        if (url == null) {
            throw new SluiceException("Doris redirected to something that is not an HTTP address");
        }
        if (!known.contains(address(url))) {
            refresh();
        }
        if (!known.contains(address(url))) {
            throw new SluiceException(
                    "Doris pointed to %s, which is not one of its backends, so the password was not sent there; if it is a proxy of yours, add backend=%1$s to the URL's parameters"
                            .formatted(address(url)));
        }
        if (doris.usesTls() && !url.isHttps() && !access.allowsCleartext() && !Http.isLoopback(url.host())) {
            throw new SluiceException("the backend " + address(url)
                    + " has no TLS, so the password was not sent there; see --allow-cleartext");
        }
        return url.newBuilder().username("").password("").build();
    }

    JsonNode json(Response response) throws IOException {
        String text = Http.errorText(response);
        if (!response.isSuccessful() || !text.startsWith("{")) {
            throw new HttpException(
                    response.isSuccessful() ? HttpException.BAD_REQUEST : response.code(),
                    address(response.request().url())
                            + (response.code() == HttpException.UNAUTHORIZED
                                    ? " refused the user or password"
                                    : " does not answer as Doris does (HTTP " + response.code() + ")"));
        }
        return Json.read(text, JsonNode.class);
    }

    private static String address(HttpUrl url) {
        return url.host() + ":" + url.port();
    }
}
