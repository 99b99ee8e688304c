package io.sluice.offload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.bridge.udf.UdfInstaller;
import io.sluice.core.Io;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.Sandbox;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The functions that need no dataset, against the engine and the views. */
class UdfTest {
    private static final List<String> STEPS = List.of("event = 'e0'", "n > 2", "event IN ('e1', 'e2')");
    private static final String EVENTS = "groupArray((ts, [" + String.join(", ", STEPS) + "]))";

    private static Sidecars sidecars;
    private static TableName table;

    @BeforeAll
    static void start() {
        sidecars = new Sidecars((sandbox, node) -> {
            Io.call(() -> UdfInstaller.install(Files.createDirectories(node.directory()), node.scriptsDirectory()));
            return Map.of();
        });
        table = sidecars.dataset(20_000, 5);
    }

    @AfterAll
    static void stop() {
        sidecars.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "strict_order", "strict_deduplication", "strict_increase"})
    void levelsEqualWindowFunnel(String mode) {
        sidecars.assertSame(
                "SELECT user, sluiceFunnel(%s, 30, map('mode', '%s')) FROM %s GROUP BY user"
                        .formatted(EVENTS, mode, table),
                "SELECT user, %s FROM %s GROUP BY user"
                        .formatted(Sidecars.level(STEPS, mode.isEmpty() ? "30" : "30, '" + mode + "'", "ts"), table));
    }

    @Test
    void optionsAndTimesEqualTheView() {
        sidecars.assertSame(
                "SELECT count(took[3]), round(avg(took[3]), 6) FROM (SELECT sluiceFunnelSeconds(%s, 300, map('exclusions', '0, 4', 'step_windows', '20')) AS took FROM %s GROUP BY user)"
                        .formatted(EVENTS.replace("]))", ", price < 2]))"), table),
                "SELECT users, round(mean_seconds, 6) FROM %s_funnel(steps = %s, window_seconds = 300, exclusions = '0, price < 2', step_windows = 20, timing = 'first') WHERE step = 3"
                        .formatted(table, Sql.literals(STEPS)));
    }

    @Test
    void pathsEqualTheViewForAReadOnlyUser() {
        ClickHouse analyst = new ClickHouse(
                sidecars.entry().url(),
                new Credentials(Sandbox.READER, sidecars.cluster.sandbox().password()));
        assertThat(Sidecars.lines(
                        analyst,
                        "SELECT path, count() FROM (SELECT arrayJoin(sluicePaths(groupArray((ts, event)), map('start', 'e1', 'gap_seconds', '20'))) AS path FROM %s GROUP BY user) GROUP BY path"
                                .formatted(table)))
                .isNotEmpty()
                .isEqualTo(Sidecars.lines(
                        analyst,
                        "SELECT path, visits FROM %s_top_paths(start = 'e1', gap_seconds = 20, paths = 100000)"
                                .formatted(table)));
    }

    @Test
    void aWrongOptionIsAnErrorAndNoEventsAreNone() {
        assertThatThrownBy(() -> sidecars.entry().query("SELECT sluiceFunnel([(now(), [1])], 1, map('mood', 'x'))"))
                .hasMessageContaining("there is no argument mood");
        assertThat(
                        sidecars.entry()
                                .value(
                                        "SELECT (sluiceFunnel([], 1, map()), sluiceFunnel([(now(), [1, 1, 0])], 1, map()), sluicePaths([], map('goal', 'a')))"))
                .isEqualTo("(0,2,[])");
    }
}
