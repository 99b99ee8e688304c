package io.sluice.service;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * Where and how a service listens.
 *
 * @param port 0 for any free one
 * @param keys for TLS
 * @param idleLimit how long a caller may be silent
 * @param stopLimit how long running calls may take once the service is told to stop
 */
public record Listener(String host, int port, Optional<Keys> keys, Duration idleLimit, Duration stopLimit) {
    /** A PKCS #12 file with the service's key and certificates. */
    public record Keys(Path file, String password) {
        @Override
        public String toString() {
            return file.toString();
        }
    }

    public static Listener onLoopback(int port) {
        return new Listener("127.0.0.1", port, Optional.empty(), Duration.ofMinutes(10), Duration.ofSeconds(30));
    }

    SslContextFactory.@Nullable Server tls() {
        return keys.map(own -> {
                    SslContextFactory.Server factory = new SslContextFactory.Server();
                    factory.setKeyStorePath(own.file().toAbsolutePath().toString());
                    factory.setKeyStorePassword(own.password());
                    return factory;
                })
                .orElse(null);
    }
}
