package io.sluice.offload;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.sluice.bridge.doris.FunnelLevel;
import io.sluice.bridge.doris.FunnelSeconds;
import io.sluice.bridge.doris.RetentionCell;
import io.sluice.bridge.doris.RetentionCells;
import io.sluice.bridge.doris.VisitPaths;
import io.sluice.bridge.udf.UdfInstaller;
import io.sluice.core.Io;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.Sandbox;
import java.nio.file.Files;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mode=",
                "mode=strict_order",
                "mode=strict_deduplication,strict_increase",
                "step_windows=20",
                "any_order=true",
                "optional_steps=2",
                "exclusions=4",
                "hold=n",
                "hold=nullIf(os, 'ios')",
                "since=2026-03-08 03:20:00"
            })
    void dorisFunnelsEqualTheView(String option) {
        String[] pair = option.split("=", 2);
        boolean excludes = pair[0].equals("exclusions");
        String view = "%s_funnel(steps = %s, window_seconds = 300, time_zone = 'UTC', %s = %s"
                .formatted(table, Sql.literals(STEPS), pair[0], Sql.literal(excludes ? "price < 2" : pair[1]));
        Function<ResultRow, List<Object>> row = cells -> Arrays.asList(
                new ArrayList<>(IntStream.range(3, excludes ? 7 : 6)
                        .mapToObj(i -> truth(cells.text(i)))
                        .toList()),
                nullable(cells.text(2)),
                "window_seconds=300; " + (pair[0].equals("hold") ? "" : option));
        String columns =
                "hex(%s), %s, price < 2".formatted(pair[0].equals("hold") ? pair[1] : "NULL", String.join(", ", STEPS));

        List<Object> seconds = perUser(new FunnelSeconds(), columns, row);
        List<ResultRow> steps = sidecars.entry()
                .query("SELECT users, ifNull(mean_seconds, 0) FROM " + view + ", timing = 'first') ORDER BY step");
        for (int step = 0; step < STEPS.size(); step++) {
            int at = step;
            double[] took = seconds.stream()
                    .map(user -> (Double) ((List<?>) user).get(at))
                    .filter(Objects::nonNull)
                    .mapToDouble(Double::doubleValue)
                    .toArray();
            assertThat(took).hasSize((int) steps.get(step).number(0)).isNotEmpty();
            assertThat(DoubleStream.of(took).average().orElseThrow())
                    .isCloseTo(Double.parseDouble(steps.get(step).text(1)), within(1e-6));
        }
        assertThat(perUser(new FunnelLevel(), columns, row))
                .filteredOn(level -> level.equals(3))
                .hasSize((int) steps.getLast().number(0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cohorts=first_time", "cohorts=recurring", "returns=on_or_after"})
    void dorisRetentionEqualsTheView(String option) {
        TableName slow = sidecars.dataset(5000, 2000);
        Map<String, Long> cells = perUser(
                        slow,
                        new RetentionCells(),
                        "event = 'e1', n > 2",
                        row -> Arrays.asList(truth(row.text(2)), truth(row.text(3)), "periods=5;" + option))
                .stream()
                .flatMap(user -> ((List<?>) user).stream())
                .map(cell -> new RetentionCell.Cohort().evaluate((Long) cell).toLocalDate() + "\t"
                        + new RetentionCell.Period().evaluate((Long) cell))
                .collect(groupingBy(cell -> cell, counting()));
        assertThat(lines(cells))
                .hasSizeGreaterThan(20)
                .isEqualTo(Sidecars.lines(
                        sidecars.entry(),
                        "SELECT toDate(cohort, 'UTC'), period, users FROM %s_retention(first = 'event = ''e1''', later = 'n > 2', periods = 5, time_zone = 'UTC', %s') WHERE users > 0"
                                .formatted(slow, option.replace("=", " = '"))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"start=e1", "goal=e1;collapse=true", "start=e0;goal=e2;depth=9"})
    void dorisPathsEqualTheView(String options) {
        Map<String, Long> paths =
                perUser(new VisitPaths(), "event", row -> List.of(row.text(2), "gap_seconds=20;" + options)).stream()
                        .flatMap(user -> ((List<?>) user).stream())
                        .collect(groupingBy(Object::toString, counting()));
        assertThat(lines(paths))
                .isNotEmpty()
                .isEqualTo(Sidecars.lines(
                        sidecars.entry(),
                        "SELECT toJSONString(path), visits FROM %s_top_paths(gap_seconds = 20, paths = 100000, %s')"
                                .formatted(table, options.replace("=", " = '").replace(";", "', "))));
    }

    private static List<Object> perUser(Object function, String columns, Function<ResultRow, List<Object>> arguments) {
        return perUser(table, function, columns, arguments);
    }

    /** @param arguments those after the time, from a row of the user, the time and the columns */
    private static List<Object> perUser(
            TableName source, Object function, String columns, Function<ResultRow, List<Object>> arguments) {
        DorisAggregate aggregate = new DorisAggregate(function);
        Random random = new Random(columns.hashCode());
        return sidecars
                .entry()
                .with("format_tsv_null_representation", "NULL")
                .query("SELECT user, toUnixTimestamp(ts), %s FROM %s".formatted(columns, source))
                .stream()
                .collect(groupingBy(row -> row.text(0)))
                .values()
                .stream()
                .map(rows -> aggregate.of(
                        rows.stream()
                                .map(row -> Stream.concat(
                                                Stream.of(
                                                        LocalDateTime.ofEpochSecond(row.number(1), 0, ZoneOffset.UTC)),
                                                arguments.apply(row).stream())
                                        .toList())
                                .toList(),
                        random))
                .toList();
    }

    private static List<String> lines(Map<String, Long> counts) {
        return counts.entrySet().stream()
                .map(count -> count.getKey() + "\t" + count.getValue())
                .sorted()
                .toList();
    }

    private static String nullable(String text) {
        return text.equals("NULL") ? null : text;
    }

    private static Boolean truth(String text) {
        return text.equals("NULL") ? null : text.equals("1");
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
