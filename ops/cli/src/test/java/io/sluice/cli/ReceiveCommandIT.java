package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.local.LocalSpark;
import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Parallel;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Proxy;
import io.sluice.sandbox.Program;
import io.sluice.sandbox.SandboxNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DataReceive as an operator runs it for a network. */
class ReceiveCommandIT {
    @TempDir
    Path directory;

    @Test
    void itTakesAndSendsNoPasswordInClearBeyondLoopback() {
        String ledger = "--ledger=" + directory;
        assertThat(Exit.sluice(Map.of(), "receive", ledger, "--url=http://127.0.0.1:1", "--listen=0.0.0.0")
                        .failed())
                .contains("would arrive in clear");
        assertThat(Exit.sluice(Map.of(), "receive", ledger, "--url=http://192.0.2.1:8123")
                        .failed())
                .contains("would go in clear");
    }

    @Test
    void itServesTlsAndLetsARunningCallEndWhenItIsStopped() throws IOException {
        Path keys = directory.resolve("keys.p12");
        Exit.of(new ProcessBuilder(
                        Path.of(LocalSpark.JAVA).resolveSibling("keytool").toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        keys.toString(),
                        "-storepass",
                        "secret"))
                .succeeded();
        Path csv = Files.writeString(directory.resolve("rows.csv"), "n\n1\n2\n");
        try (Cluster cluster = new Cluster(
                        1,
                        (sandbox, node) -> Map.of(
                                "config.d",
                                "<macros><sluice_receive_url>https://127.0.0.1:" + node.receivePort()
                                        + "</sluice_receive_url></macros>"));
                Proxy door =
                        new Proxy(request -> request.forward(cluster.entry().url()))) {
            SandboxNode node = cluster.sandbox().node(1);
            cluster.sandbox()
                    .start(_ -> Map.of(
                            Services.RECEIVE,
                            new Program(
                                    Main.class.getName(),
                                    List.of(),
                                    List.of(
                                            "receive",
                                            "--url=" + door.url(),
                                            "--port=" + node.receivePort(),
                                            "--ledger=" + directory,
                                            "--keystore=" + keys),
                                    Map.of("SLUICE_KEYSTORE_PASSWORD", "secret"),
                                    List.of(node.receivePort()))));
            cluster.entry().execute("CREATE TABLE t (n Int8) ENGINE = MergeTree ORDER BY n");
            ProcessHandle service =
                    cluster.sandbox().daemon(node, Services.RECEIVE).process().orElseThrow();
            door.script(request -> {
                if (request.text().contains("`t` ATTACH PART")) {
                    service.destroy();
                    Parallel.sleep(Duration.ofSeconds(1));
                }
                return request.forward(node.url());
            });
            Map<String, String> environment = new HashMap<>(ConnectionOptions.environment(cluster.entry()));
            assertThat(Exit.sluice(environment, "load", "--table=t", "--route=parts", csv.toString())
                            .failed())
                    .contains("certification path");

            environment.put(
                    "SLUICE_SPARK_OPTS",
                    "-Djavax.net.ssl.trustStore=" + keys + " -Djavax.net.ssl.trustStorePassword=secret");
            assertThat(Exit.sluice(environment, "load", "--table=t", csv.toString())
                            .succeeded())
                    .contains("route    parts");
            assertThat(cluster.entry().value("SELECT sum(n) FROM t")).isEqualTo("3");
            service.onExit().orTimeout(1, TimeUnit.MINUTES).join();
        }
    }
}
