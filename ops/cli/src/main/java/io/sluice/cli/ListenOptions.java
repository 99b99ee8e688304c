package io.sluice.cli;

import io.sluice.command.Units;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Http;
import io.sluice.service.HttpService;
import io.sluice.service.Listener;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** Where a service listens. */
final class ListenOptions {
    private static final String KEYSTORE_PASSWORD = "SLUICE_KEYSTORE_PASSWORD";

    @Option(
            names = "--listen",
            paramLabel = "HOST",
            description = "Default: 127.0.0.1. Any other needs --keystore or --allow-cleartext.")
    private String host = "127.0.0.1";

    @Option(names = "--port", paramLabel = "PORT", description = "Default: 8471 for receive, 8472 for offload.")
    private @Nullable Integer port;

    @Option(
            names = "--keystore",
            paramLabel = "FILE",
            description = "Serve TLS with this PKCS #12 file. Its password is $" + KEYSTORE_PASSWORD + ".")
    private @Nullable Path keystore;

    @Option(names = "--allow-cleartext", description = "Let passwords cross the network without TLS.")
    private boolean allowsCleartext;

    @Option(
            names = "--idle-timeout",
            paramLabel = "TIME",
            converter = Units.Time.class,
            description = "Drop a caller that is silent for this long. Default: 10m.")
    private Duration idleLimit = Listener.onLoopback(0).idleLimit();

    @Option(
            names = "--stop-timeout",
            paramLabel = "TIME",
            converter = Units.Time.class,
            description = "How long running calls may take after SIGTERM. Default: 30s.")
    private Duration stopLimit = Listener.onLoopback(0).stopLimit();

    boolean allowsCleartext() {
        return allowsCleartext;
    }

    /** @param nodeUrl where the service sends passwords on to */
    void serve(String name, int defaultPort, String nodeUrl, HttpService.Endpoint endpoint)
            throws InterruptedException {
        if (!allowsCleartext && keystore == null && !Http.isLoopback(host)) {
            throw new SluiceException(
                    "on " + host + " passwords would arrive in clear; give --keystore for TLS, or --allow-cleartext");
        }
        if (!allowsCleartext && !Http.isPrivate(nodeUrl)) {
            throw new SluiceException("passwords would go in clear to " + nodeUrl
                    + "; use its loopback or https address, or give --allow-cleartext");
        }
        Optional<Listener.Keys> keys = Optional.ofNullable(keystore)
                .map(file -> new Listener.Keys(file, System.getenv().getOrDefault(KEYSTORE_PASSWORD, "")));
        HttpService service = new HttpService(
                new Listener(host, port == null ? defaultPort : port, keys, idleLimit, stopLimit), endpoint);
        Runtime.getRuntime().addShutdownHook(new Thread(service::close));
        LoggerFactory.getLogger(name).info("listening on {}:{}", host, service.port());
        service.join();
    }
}
