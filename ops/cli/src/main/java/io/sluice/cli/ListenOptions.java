package io.sluice.cli;

import io.sluice.service.HttpService;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** Where a service listens. */
final class ListenOptions {
    @Option(
            names = "--listen",
            paramLabel = "HOST",
            description = "Default: 127.0.0.1. There is no TLS yet, so name only a trusted network.")
    private String host = "127.0.0.1";

    @Option(names = "--port", paramLabel = "PORT", description = "Default: 8471 for receive, 8472 for offload.")
    private @Nullable Integer port;

    void serve(String name, int defaultPort, HttpService.Endpoint endpoint) throws InterruptedException {
        try (HttpService service = new HttpService(host, port == null ? defaultPort : port, endpoint)) {
            LoggerFactory.getLogger(name).info("listening on {}:{}", host, service.port());
            service.join();
        }
    }
}
