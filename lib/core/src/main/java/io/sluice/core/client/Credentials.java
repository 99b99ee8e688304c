package io.sluice.core.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A database account. The password never shows in {@link #toString}. */
public record Credentials(String user, String password) implements Serializable {
    private static final String BASIC = "Basic ";

    public static Optional<Credentials> fromHeader(@Nullable String authorization) {
        if (authorization == null || !authorization.startsWith(BASIC)) {
            return Optional.empty();
        }
        try {
            String[] pair = new String(Base64.getDecoder().decode(authorization.substring(BASIC.length())), UTF_8)
                    .split(":", 2);
            return pair.length == 2 ? Optional.of(new Credentials(pair[0], pair[1])) : Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    public String header() {
        return okhttp3.Credentials.basic(user, password, UTF_8);
    }

    @Override
    public String toString() {
        return user;
    }
}
