package io.sluice.doris;

import io.sluice.core.SluiceException;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Server;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import okhttp3.HttpUrl;

/**
 * A frontend: {@code doris://host:8030?query-port=9030}.
 *
 * <p>{@code tls=true} encrypts both ports. Each {@code backend=host:port} is a further address that may be sent the
 * password, for backends behind a proxy.
 */
public record Doris(String url, Credentials account) implements Server, Serializable {
    public static final String DEFAULT_USER = "root";
    private static final String SCHEME = "doris://";
    private static final int HTTP_PORT = 8030;
    private static final int QUERY_PORT = 9030;
    private static final Map<String, String> PARAMETERS =
            Map.of("query-port", "[1-9]\\d{0,4}", "tls", "true|false", "backend", ".+:\\d{1,5}");

    public Doris {
        HttpUrl parsed = parse(url);
        // The text is not echoed, since it may hold a password.
        if (!parsed.username().isEmpty()
                || !parsed.password().isEmpty()
                || !parsed.encodedPath().equals("/")) {
            throw new SluiceException("the URL must hold no user, password or database; give those separately");
        }
        for (int i = 0; i < parsed.querySize(); i++) {
            String form = PARAMETERS.get(parsed.queryParameterName(i));
            if (form == null || !String.valueOf(parsed.queryParameterValue(i)).matches(form)) {
                throw new SluiceException("a Doris URL takes only query-port=N, tls=true and backend=HOST:PORT");
            }
        }
    }

    public static boolean isUrl(String url) {
        return url.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
    }

    public boolean usesTls() {
        return "true".equals(parse(url).queryParameter("tls"));
    }

    public HttpUrl http() {
        HttpUrl parsed = parse(url);
        return new HttpUrl.Builder()
                .scheme(usesTls() ? "https" : "http")
                .host(parsed.host())
                .port(url.matches("[^?]*:\\d+/?(\\?.*)?") ? parsed.port() : HTTP_PORT)
                .build();
    }

    /** Its host and HTTP port. */
    public String frontend() {
        return http().host() + ":" + http().port();
    }

    public List<String> furtherBackends() {
        return parse(url).queryParameterValues("backend");
    }

    int queryPort() {
        String port = parse(url).queryParameter("query-port");
        return port == null ? QUERY_PORT : Integer.parseInt(port);
    }

    private static HttpUrl parse(String url) {
        HttpUrl parsed = isUrl(url) ? HttpUrl.parse("http://" + url.substring(SCHEME.length())) : null;
        if (parsed == null) {
            throw new SluiceException("the URL is not a Doris frontend's, such as doris://host:8030");
        }
        return parsed;
    }
}
