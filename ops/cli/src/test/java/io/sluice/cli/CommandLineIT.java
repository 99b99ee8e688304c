package io.sluice.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.core.fixture.Effort;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command as a user runs it. */
class CommandLineIT {
    @TempDir
    Path directory;

    @AfterEach
    void stop() {
        Sandbox.find(directory).ifPresent(Sandbox::stop);
    }

    @Test
    void theDemoLeavesASandboxThatTheOtherCommandsUseAndThatKeepsItsData() throws IOException {
        String place = "--dir=" + directory;
        assertThat(Exit.sluice(Map.of(), "demo", place, "--rows=50000", "--base-port=" + Sandbox.freeBasePort(3))
                        .succeeded())
                .contains("Loaded 50,000 rows", "The answers are equal");
        assertThat(directory.resolve("report.html")).content().contains("add_cart");
        Map<String, String> environment = Exit.sluice(Map.of(), "sandbox", "env", place)
                .succeeded()
                .lines()
                .map(line -> line.replaceAll("export |'", "").split("=", 2))
                .collect(toMap(pair -> pair[0], pair -> pair[1]));
        assertThat(environment.get("SLUICE_SHARD_URLS").split(" ")).hasSize(3);

        Path csv = Files.writeString(
                directory.resolve("more events.csv"), "Export\n\nUser_ID;ts;event\n1;1.3.2026 10:00;new\n");
        assertThat(Exit.sluice(environment, "load", "--table=demo.events", "--load-id=more", csv.toString())
                        .succeeded())
                .contains("Loaded 1 row into", "route    parts");
        assertThat(Exit.sluice(environment, "loads", "list", "--table=demo.events")
                        .succeeded())
                .containsPattern("more +done");
        assertThat(Exit.sluice(environment, "loads", "abort", "--table=demo.events", "more")
                        .failed())
                .contains("has committed");

        Exit.sluice(Map.of(), "sandbox", "down", place).succeeded();
        assertThat(Exit.sluice(environment, "sql", "SELECT 1").failed()).contains("no answer from ClickHouse");
        Exit.sluice(Map.of(), "sandbox", "up", place).succeeded();
        assertThat(Exit.sluice(
                                environment,
                                "sql",
                                "SELECT count() FROM demo.events; SELECT users FROM demo.events_funnel(steps = [$$event = 'new'$$], window_seconds = 1)")
                        .succeeded())
                .isEqualTo("50001\n1");
        assertThat(Exit.sluice(environment, "sql", "--all-shards", "SELECT getMacro('shard')")
                        .succeeded())
                .isEqualTo("1\n2\n3");
        assertThat(Exit.sluice(environment, "dataset", "list", "--json").succeeded())
                .contains("\"userColumn\":\"user_id\"");
    }

    @Test
    void theBenchmarksRunAndCheckTheirResults() {
        assumeTrue(Effort.FULL);
        assertThat(Exit.sluice(Map.of(), "bench", "query", "--rows=30000", "--queries=2", "--warm-up=1")
                        .succeeded())
                .contains("retention", "Every pair of answers was equal");
        assertThat(Exit.sluice(Map.of(), "bench", "load", "--rows=30000", "--runs=1")
                        .succeeded())
                .contains("Spark + Java client", "spark-submit", "the rows of the engine's own");
    }

    @Test
    void aMissingNpmIsNamed() {
        assumeTrue(System.getenv("SLUICE_CHDB_LIBRARY") == null);
        Map<String, String> bare = Map.of("PATH", directory.toString(), "XDG_CACHE_HOME", directory.toString());
        assertThat(Exit.sluice(bare, "sandbox", "up", "--dir=" + directory).failed())
                .contains("needs npm");
    }

    @Test
    void wrongUsageEndsWithTwo() {
        Exit outcome = Exit.sluice(Map.of(), "load", "file.csv");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.output()).contains("--table");
    }
}
