package io.sluice.offload;

import static io.sluice.offload.Sidecars.assertFunnel;
import static io.sluice.offload.Sidecars.funnel;
import static io.sluice.offload.Sidecars.level;
import static io.sluice.offload.Sidecars.windowFunnel;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.analysis.Choices;
import io.sluice.analysis.scan.Funnel;
import io.sluice.bridge.Datasets;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.fixture.Effort;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.offload.engine.RandomQueries;
import io.sluice.offload.gpu.DriverDouble;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The funnel's views against the engine's own windowFunnel. */
class FunnelViewTest {
    private static final List<String> LEAVES = List.of(
            "event = 'e0'",
            "event = 'e1'",
            "event IN ('e2', 'e3', 'e19')",
            "event = 'e17'",
            "event LIKE 'e1%'",
            "event = 'none'",
            "n > 2",
            "n IS NULL",
            "n % 3",
            "n BETWEEN 1 AND 4",
            "price >= 5.5",
            "price = 5",
            "price <= 3",
            "n != 4",
            "n < 0",
            "page != '/3'",
            "1",
            "NULL",
            "ts >= '2026-03-07 23:40:00'",
            "ts > '2026-03-07 23:30:05'",
            "ts <= '2026-03-08'",
            "ts < toDateTime('2026-03-08 03:10:00', 'UTC') + INTERVAL 7 MINUTE",
            "1772939000 > ts",
            "ts BETWEEN '2026-03-07 23:30:20' AND '2026-03-08 00:05:00'",
            "ts > now()",
            "toMinute(ts) % 2 = 0",
            "ts = 1772938810",
            "ts > 1772939000 = 0",
            "n < price",
            "cityHash64(user) % 3 != 0",
            "NOT n = 1",
            "(n > 1 ? event = 'e0' AND price > 1 : page = '/1')",
            "CASE WHEN n > 1 AND price > 2 THEN 1 ELSE 0 END",
            "and(n > 0, page < '/5')",
            "`event` = $$e1$$ /* ) */");
    private static final List<String> PLAIN = List.of(
            "event = 'e0'",
            "event = 'e1'",
            "event IN ('e1', 'e2', 'e3')",
            "n > 2",
            "n IS NULL",
            "price < 7",
            "event != 'e0'");
    private static final List<String> STEPS = List.of("event = 'e0'", "event = 'e1'", "n > 3");
    private static final String ARGUMENTS = "steps = " + Sql.literals(STEPS) + ", window_seconds = 30";

    private static Sidecars sidecars;
    private static TableName shared;

    @BeforeAll
    static void start() {
        sidecars = new Sidecars();
        shared = sidecars.dataset(30_000, 5);
    }

    @AfterAll
    static void stop() {
        sidecars.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UInt64 | %s | 900000 | 12
            Int128 | -%s | 20000 | 20
            LowCardinality(String) | toString(%s) | 20000 | 20
            UUID | reinterpretAsUUID(sipHash128(%s)) | 20000 | 40
            """)
    void randomConditionsEqualWindowFunnel(String userType, String id, int rows, int queries) {
        TableName table = sidecars.table(userType, "DateTime", "cityHash64(user)");
        sidecars.insert(table, id, rows, 0, 5);
        sidecars.add(table);
        for (long seed = 0; seed < Effort.seeds(queries / 3, queries); seed++) {
            Random random = new Random(seed * 31 + userType.hashCode());
            List<String> steps = Stream.generate(() -> condition(random, 0))
                    .limit(1 + random.nextInt(4))
                    .toList();
            assertFunnel(
                    sidecars.entry(),
                    table,
                    steps,
                    new long[] {0, 5, 60, 100_000}[random.nextInt(4)],
                    random.nextBoolean() ? "" : condition(random, 0));
        }
        sidecars.assertSame(
                "SELECT user FROM %s_funnel_users(%s, step = 3)".formatted(table, ARGUMENTS),
                "SELECT user FROM %s GROUP BY user HAVING %s = 3".formatted(table, level(STEPS, "30", "ts")));
    }

    /** The engine's strict_once with strict_deduplication depends on the order of tied rows, so that pair gets rows without ties. */
    @ParameterizedTest
    @CsvSource({"0, events", "0, events_local", "1, events_local"})
    void everyCombinationOfModesEqualsWindowFunnel(int node, String name) {
        assumeTrue(Effort.FULL || name.equals("events"));
        ClickHouse entry = sidecars.cluster.nodes().get(node);
        List<TableName> tables = new ArrayList<>();
        for (String limit : List.of("", " LIMIT 1 BY user, ts")) {
            TableName table = sidecars.table("UInt64", "DateTime", "cityHash64(user)");
            // The engine's strict_once keeps every chain, and so takes only a few tied rows.
            entry.execute("INSERT INTO %s SELECT * FROM %s ORDER BY cityHash64(page, price, user)%s"
                    .formatted(table, shared, limit.isEmpty() ? " LIMIT 25 BY user" : limit));
            tables.add(new TableName(table.database(), name));
            new Datasets(entry).add(Sidecars.definition(tables.getLast()));
        }
        for (int round = 0; round < 64; round++) {
            Random random = new Random(1000L * node + round + name.length() * 7919L);
            Set<Funnel.Mode> modes = RandomQueries.modes(round);
            TableName table = tables.get(
                    modes.containsAll(Set.of(Funnel.Mode.STRICT_ONCE, Funnel.Mode.STRICT_DEDUPLICATION)) ? 1 : 0);
            int most = round % 7 == 0 && !modes.contains(Funnel.Mode.STRICT_ONCE)
                    ? Funnel.MAX_STEPS
                    : 2 + random.nextInt(4);
            List<String> steps = Stream.generate(() -> PLAIN.get(random.nextInt(PLAIN.size())))
                    .limit(most)
                    .toList();
            List<String> names = modes.stream().map(Choices::label).toList();
            int window = new int[] {0, 10, 60, 5000}[random.nextInt(4)];
            String filter = random.nextBoolean() ? "1" : "page < '/7'";
            String arguments = "steps = %s, window_seconds = %d, mode = '%s', filter = %s"
                    .formatted(Sql.literals(steps), window, String.join(", ", names), Sql.literal(filter));
            assertThat(funnel(entry, table, arguments))
                    .as(arguments)
                    .isEqualTo(windowFunnel(
                            entry,
                            table,
                            steps,
                            window
                                    + names.stream()
                                            .map(mode -> ", '" + mode + "'")
                                            .collect(joining()),
                            filter));
        }
        assertThat(entry.value("SELECT engine FROM %s_funnel(%s)".formatted(tables.get(0), ARGUMENTS)))
                .isEqualTo(
                        !DriverDouble.hasDevice()
                                ? "cpu"
                                : name.equals("events") ? "cpu+gpu" : node == 1 ? "gpu" : "cpu");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            os | toString(os) | ~~
            n | ifNull(toString(n), 'NULL') | ~~
            os, n % 2 | concat(os, ', ', ifNull(toString(n % 2), 'NULL')) | strict_order
            length(page) | toString(length(page)) | strict_increase
            """)
    void aBreakdownIsAGroupBy(String by, String segment, String mode) {
        sidecars.assertSame(
                "SELECT segment, step, users FROM %s_funnel(%s, by = '%s', mode = '%s', filter = 'price > 1') WHERE users > 0"
                        .formatted(shared, ARGUMENTS, by, mode),
                "SELECT segment, arrayJoin(range(1, level + 1)) AS step, count() FROM (SELECT %s AS segment, %s AS level FROM %s WHERE price > 1 GROUP BY user, segment) GROUP BY ALL"
                        .formatted(segment, level(STEPS, mode.isEmpty() ? "30" : "30, '" + mode + "'", "ts"), shared));
    }

    @Test
    void sinceUntilAndEntryBucketsBoundOnlyTheFirstStep() {
        for (String day : List.of("2026-03-07", "2026-03-08")) {
            List<String> steps = List.of(STEPS.get(0) + " AND toDate(ts) = '" + day + "'", STEPS.get(1), STEPS.get(2));
            List<Long> expected = windowFunnel(sidecars.entry(), shared, steps, "30", "1");
            assertThat(funnel(
                            sidecars.entry(),
                            shared,
                            ARGUMENTS + ", since = '%s', until = toDate('%1$s') + 1".formatted(day)))
                    .isEqualTo(expected);
            assertThat(sidecars.entry()
                            .values(
                                    "SELECT users FROM %s_funnel(%s, entry_unit = 'day') WHERE entry = '%s' ORDER BY step"
                                            .formatted(shared, ARGUMENTS, day)))
                    .map(Long::valueOf)
                    .isEqualTo(expected);
        }
    }

    @Test
    void millisecondsAreUsedInFull() {
        TableName table = sidecars.dataset(20_000, 0.123);
        for (String filter : List.of("1", "ts > toDateTime64(1772938800.369, 3)", "toMillisecond(ts) < 700")) {
            sidecars.assertSame(
                    "SELECT step, users FROM %s_funnel(steps = %s, window_seconds = 0.246, filter = '%s')"
                            .formatted(table, Sql.literals(STEPS), filter),
                    "SELECT arrayJoin(range(1, level + 1)) AS step, count() FROM (SELECT %s AS level FROM %s WHERE %s GROUP BY user) GROUP BY step"
                            .formatted(level(STEPS, "246", "toUInt64(toUnixTimestamp64Milli(ts))"), table, filter));
        }
    }

    @Test
    void thoseWhoDroppedAreListed() {
        sidecars.assertSame(
                "SELECT user, level FROM %s_funnel_users(%s, step = 3, outcome = 'dropped')"
                        .formatted(shared, ARGUMENTS),
                "SELECT user, %s AS level FROM %s GROUP BY user HAVING level = 2"
                        .formatted(level(STEPS, "30", "ts"), shared));
    }

    /** An event is its name, its item if any, and its second. The result is each step's users, and the last step's mean time. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            A@0 B@5 B@50 C@55 | ABC | 60 | step_windows = [60, 10] | [1,1,1] 5
            A@0 B@5 C@55 | ABC | 60 | step_windows = [60, 10] | [1,1,0] -
            A@0 X@1 B@2 | AB | 60 | exclusions = $$event = 'X'$$ | [1,0] -
            A@0 X@1 B@2 A@3 B@4 | AB | 60 | exclusions = $$event = 'X'$$ | [1,1] 1
            A@0 X@1 B@2 X@3 C@4 | ABC | 60 | exclusions = $$0, event = 'X'$$ | [1,1,0] -
            B@0 A@5 C@100 | ABC | 10 | any_order = true | [1,1,0] -
            A@0 C@5 | ABC | 60 | optional_steps = [2] | [1,0,1] 5
            A1@0 B2@1 | AB | 60 | hold = 'n' | [1,0] -
            A1@0 B2@1 B1@2 | AB | 60 | hold = 'n' | [1,1] 2
            A@9 B@30 | AB | 60 | until = '1970-01-01T00:00:10Z' | [1,1] 21
            A@10 B@30 | AB | 60 | until = '1970-01-01T00:00:10Z' | [0,0] -
            A@0 A@8 B@10 A@20 | AB | 60 | mode = '' | [1,1] 2
            """)
    void workedExamples(String events, String steps, int window, String option, String expected) {
        TableName table = sidecars.table("UInt64", "DateTime", "cityHash64(user)");
        sidecars.entry()
                .execute("INSERT INTO " + table + " (user, event, n, ts) VALUES "
                        + events.replaceAll("(\\w)(\\d?)@(\\d+)", "(1, '$1', 0$2, $3)"));
        sidecars.add(table);
        assertThat(sidecars.entry()
                        .value(
                                "SELECT concat(toString(groupArray(users)), ' ', ifNull(toString(groupArray(tuple(mean_seconds))[-1].1), '-')) FROM %s_funnel(steps = %s, window_seconds = %d, timing = 'previous', %s)"
                                        .formatted(
                                                table,
                                                Sql.literals(steps.chars()
                                                        .mapToObj(step -> "event = '" + (char) step + "'")
                                                        .toList()),
                                                window,
                                                option)))
                .isEqualTo(expected);
    }

    @Test
    void timesToConvertAndRatesEqualTheEngines() {
        sidecars.assertSame(
                "SELECT round(rate, 9), round(mean_seconds, 6), round(median_seconds, 6), round(p90_seconds, 6) FROM %s_funnel(steps = %s, window_seconds = 600, timing = 'first') WHERE step = 2"
                        .formatted(shared, Sql.literals(STEPS.subList(0, 2))),
                """
                SELECT round(count(took) / count(), 9), round(avg(took), 6), round(quantileExactInclusive(0.5)(took), 6), round(quantileExactInclusive(0.9)(took), 6)
                FROM (SELECT groupArrayIf(toInt64(ts), event = 'e0') AS starts,
                        arrayFirstOrNull(t -> t <= 600, arrayMap(b -> b - arrayMax(arrayFilter(a -> a <= b, starts)), arraySort(groupArrayIf(toInt64(ts), event = 'e1')))) AS took
                    FROM %s GROUP BY user HAVING notEmpty(starts))""".formatted(shared));
    }

    @Test
    void aBotWhoseEventsShareThreeSecondsIsOneMoreUser() {
        TableName table = sidecars.dataset(2000, 5);
        List<String> options = List.of(
                "mode = ''",
                "mode = 'strict_once'",
                "hold = 'n'",
                "step_windows = 9, timing = 'first'",
                "any_order = 1");
        List<List<Long>> before = options.stream()
                .map(option -> funnel(sidecars.entry(), table, ARGUMENTS + ", " + option))
                .toList();
        sidecars.entry()
                .execute(
                        "INSERT INTO %s (user, ts, event, n) SELECT 99999, %d + number %% 3, concat('e', toString(number %% 5)), number %% 7 FROM numbers(500000)"
                                .formatted(table, Sidecars.START));
        for (int i = 0; i < options.size(); i++) {
            assertThat(funnel(sidecars.entry(), table, ARGUMENTS + ", " + options.get(i)))
                    .isEqualTo(before.get(i).stream().map(users -> users + 1).toList());
        }
    }

    @Test
    void aConditionMayThrowOnRowsThatItsNeighboursExclude() {
        TableName table = sidecars.dataset(3000, 5);
        sidecars.entry().execute("INSERT INTO " + table + " (user, ts, event, n) VALUES (1, 1772940600, 'odd', -77)");
        assertFunnel(sidecars.entry(), table, List.of("event != 'odd' AND intDiv(100, n + 77) > 0"), 9, "");
        assertFunnel(sidecars.entry(), table, List.of("intDiv(100, n + 77) > 0"), 9, "event != 'odd'");
    }

    private static String condition(Random random, int depth) {
        return switch (random.nextInt(depth < 2 ? 8 : 4)) {
            case 4 -> "(" + condition(random, depth + 1) + ") AND (" + condition(random, depth + 1) + ")";
            case 5 -> condition(random, depth + 1) + " OR " + condition(random, depth + 1);
            case 6 -> condition(random, depth + 1) + " and " + condition(random, depth + 1);
            case 7 -> "NOT (" + condition(random, depth + 1) + ")";
            default -> LEAVES.get(random.nextInt(LEAVES.size()));
        };
    }
}
