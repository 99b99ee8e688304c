package io.sluice.offload;

import static io.sluice.offload.Sidecars.lines;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.sql.TableName;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Retention, paths and trends against SQL, over ten weeks with a change of the clocks. */
class OtherViewsTest {
    private static Sidecars sidecars;
    private static TableName table;

    @BeforeAll
    static void start() {
        sidecars = new Sidecars();
        table = sidecars.table("UInt64", "DateTime", "cityHash64(user)");
        sidecars.insert(table, "%s", 20_000, 0, 12_000);
        sidecars.insert(table, "%s", 20_000, 1, 600);
        sidecars.add(table);
    }

    @AfterAll
    static void stop() {
        sidecars.close();
    }

    @Test
    void aRecurringCohortEqualsTheEnginesRetention() {
        String days = IntStream.rangeClosed(1, 6)
                .mapToObj(day -> "event = 'e1' AND toDate(ts) = toDate('2026-03-07') + " + day)
                .collect(joining(", "));
        sidecars.assertSame(
                "SELECT groupArray(users) FROM %s_retention(first = $$event = 'e0'$$, later = $$event = 'e1'$$, periods = 6, cohorts = 'recurring') WHERE cohort = '2026-03-07'"
                        .formatted(table),
                "SELECT sumForEach(days) FROM (SELECT retention(event = 'e0' AND toDate(ts) = '2026-03-07', %s) AS days FROM %s GROUP BY user)"
                        .formatted(days, table));
    }

    @ParameterizedTest
    @CsvSource({
        "hour, America/St_Johns",
        "day, America/St_Johns",
        "day, America/Havana",
        "week, Asia/Kathmandu",
        "month, UTC"
    })
    void retentionEqualsAPlainQuery(String unit, String zone) {
        for (int variant = 0; variant < 12; variant++) {
            boolean recurring = variant % 2 == 1;
            boolean orAfter = variant / 2 % 2 == 1;
            String by = List.of("", "os", "event > 'e3'").get(variant / 4);
            String since = variant % 3 == 0 ? "2026-03-08 05:00:00" : "2000-01-01";
            String arguments =
                    "first = 'n = 1', later = 'price > 6', periods = 3, unit = '%s', time_zone = '%s', cohorts = '%s', returns = '%s', by = $$%s$$, since = '%s', filter = $$page < '/8'$$"
                            .formatted(
                                    unit,
                                    zone,
                                    recurring ? "recurring" : "first_time",
                                    orAfter ? "on_or_after" : "on",
                                    by,
                                    since);
            sidecars.assertSame(
                    "SELECT segment, toUnixTimestamp(cohort), period, users FROM %s_retention(%s) WHERE users > 0"
                            .formatted(table, arguments),
                    """
                    WITH t -> toDateTime(toStartOfInterval(toTimeZone(t, '%s'), INTERVAL 1 %s), '%1$s') AS bucket
                    SELECT segment, toUnixTimestamp(cohort), period, countIf(period = 0 OR arrayExists(b -> b %s cohort + INTERVAL period %2$s, returns)) AS users
                    FROM (
                        SELECT toString(%s) AS segment, groupUniqArrayIf(bucket(ts), price > 6) AS returns,
                            arrayDistinct(arrayMap(t -> bucket(t), arrayFilter(t -> t >= toDateTime('%s', '%1$s'), arraySlice(arraySort(groupArrayIf(ts, n = 1)), 1, %d)))) AS cohorts
                        FROM %s WHERE page < '/8' GROUP BY user, segment)
                    ARRAY JOIN cohorts AS cohort ARRAY JOIN range(4) AS period GROUP BY segment, cohort, period HAVING users > 0""".formatted(
                                    zone,
                                    unit,
                                    orAfter ? ">=" : "=",
                                    by.isEmpty() ? "''" : by,
                                    since,
                                    recurring ? 1_000_000 : 1,
                                    table)
                            .replace(
                                    "cohort + INTERVAL period day",
                                    "toDateTime(toDate(cohort) + period, '" + zone + "')"));
        }
    }

    @Test
    void theTriangleHasItsZeros() {
        assertThat(lines(
                        sidecars.entry(),
                        "SELECT toString(cohort), groupArray(users > 0) FROM %s_retention(first = '1', later = '0', unit = 'month', cohorts = 'recurring') GROUP BY 1"
                                .formatted(table)))
                .containsExactly(
                        "2026-03-01 00:00:00\t[1,0,0]", "2026-04-01 00:00:00\t[1,0]", "2026-05-01 00:00:00\t[1]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            start = 'e1' | event | has(names, 'e1') | arraySlice(names, indexOf(names, 'e1'), 4) | 0
            goal = 'e2' | event | has(names, 'e2') | arraySlice(arraySlice(names, 1, indexOf(names, 'e2')), -least(4, indexOf(names, 'e2'))) | 1
            start = 'e1', goal = 'e0' | event | has(names, 'e1') AND has(arraySlice(names, indexOf(names, 'e1'), 4), 'e0') | arraySlice(names, indexOf(names, 'e1'), indexOf(arraySlice(names, indexOf(names, 'e1')), 'e0')) | 0
            start = '2', node = 'n' | ifNull(toString(n), 'NULL') | has(names, '2') | arraySlice(names, indexOf(names, '2'), 4) | 0
            """)
    void pathsEqualAPlainQuery(String anchor, String node, String counts, String path, int backward) {
        for (int variant = 0; variant < 4; variant++) {
            boolean collapse = variant % 2 == 1;
            String filter = variant < 2 ? "1" : "price > 2";
            String arguments = "%s, depth = 4, gap_seconds = 12000, collapse = %s, filter = '%s', until = '2026-04-20'"
                    .formatted(anchor, collapse, filter);
            String paths = """
                    (SELECT %s AS path FROM (
                        SELECT %s(arrayJoin(arraySplit((name, gap) -> gap > 12000, timeline.6, arrayDifference(timeline.1)))) AS names
                        FROM (SELECT arraySort(groupArray((toInt64(ts), event, ifNull(n, 99), price, page, %s))) AS timeline FROM %s WHERE %s AND ts < '2026-04-20' GROUP BY user))
                    WHERE %s)""".formatted(path, collapse ? "arrayCompact" : "identity", node, table, filter, counts);
            sidecars.assertSame(
                    "SELECT step, source, target, visits FROM %s_paths(%s)".formatted(table, arguments),
                    "SELECT if(%d, toInt32(i - length(path)), toInt32(i)) AS step, path[i], path[i + 1], count() FROM %s ARRAY JOIN range(1, length(path)) AS i GROUP BY ALL"
                            .formatted(backward, paths));
            sidecars.assertSame(
                    "SELECT label, visits FROM %s_top_paths(%s, paths = 100000)".formatted(table, arguments),
                    "SELECT arrayStringConcat(path, ' > '), count() FROM %s GROUP BY 1".formatted(paths));
        }
    }

    @Test
    void rareNodesFoldIntoOther() {
        sidecars.assertSame(
                "SELECT step, source, target, visits FROM %s_paths(start = 'e9', max_nodes = 2)".formatted(table),
                "WITH x -> if(x IN ('e9', 'e0'), x, 'other') AS fold SELECT step, fold(source), fold(target), sum(visits) FROM %s_paths(start = 'e9') GROUP BY 1, 2, 3"
                        .formatted(table));
        assertThat(lines(sidecars.entry(), "SELECT * FROM %s_paths(start = 'never')".formatted(table)))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            hour | America/St_Johns | ~~ | ~~
            day | America/Havana | ~~ | ~~
            day | Australia/Lord_Howe | os | price
            week | UTC | event, n | n
            month | Asia/Tokyo | page | price * 3
            """)
    void trendsEqualAGroupBy(String unit, String zone, String by, String value) {
        String measure = value.isEmpty() ? "CAST(NULL, 'Nullable(Int8)')" : value;
        sidecars.assertSame(
                "SELECT segment_values, toUnixTimestamp(bucket), events, users, sum, min, max, round(mean, 5) FROM %s_trend(unit = '%s', time_zone = '%s', by = '%s', value = '%s', filter = 'price < 9', since = '2026-03-08 01:10:00')"
                        .formatted(table, unit, zone, by, value),
                """
                SELECT CAST([%s], 'Array(Nullable(String))'), toUnixTimestamp(toDateTime(toStartOfInterval(toTimeZone(ts, '%s'), INTERVAL 1 %s), '%2$s')), count(), uniqExact(user),
                    toFloat64(sum(%s)), toFloat64(min(%4$s)), toFloat64(max(%4$s)), round(toFloat64(sum(%4$s)) / count(%4$s), 5)
                FROM %s WHERE price < 9 AND ts >= toDateTime('2026-03-08 01:10:00', '%2$s') GROUP BY 1, 2""".formatted(by.replaceAll("\\w+", "toString($0)"), zone, unit, measure, table));
    }

    @Test
    void anEmptyTableGivesEmptyResults() {
        TableName empty = sidecars.add(sidecars.table("UInt64", "DateTime", "user"));
        for (String call : List.of(
                "funnel(steps = ['n = 1'], window_seconds = 1, by = 'os', entry_unit = 'day', hold = 'page')",
                "funnel_users(steps = ['1'], window_seconds = 1, step = 1)",
                "retention(first = 'toHour(ts) = 1')",
                "paths(start = 'e0', max_nodes = 3)",
                "top_paths(goal = 'e0')",
                "trend(value = 'price')")) {
            assertThat(lines(sidecars.entry(), "SELECT * FROM " + empty + "_" + call))
                    .isEmpty();
        }
    }

    @Test
    void placeholderDatesCenturiesApartKeepTheirHours() {
        TableName wide = sidecars.table("UInt64", "DateTime64(6, 'Europe/Amsterdam')", "user");
        sidecars.entry()
                .execute(
                        "INSERT INTO " + wide
                                + " (user, ts) VALUES (1, '1900-01-02 00:00:00'), (1, '1969-12-31 23:59:59.5'), (1, '2026-03-29 03:10:00'), (2, '2299-01-01 07:00:01')");
        sidecars.assertSame(
                "SELECT toString(bucket), events FROM %s_trend(unit = 'hour')".formatted(sidecars.add(wide)),
                "SELECT concat(left(toString(ts), 13), ':00:00'), count() FROM %s GROUP BY 1".formatted(wide));
    }

    @Test
    void viewsWorkInJoinsCtesAndInserts() {
        String copy = table.database() + ".copy";
        sidecars.entry().execute("CREATE TABLE " + copy + " (day Date, share Float64) ENGINE = Memory");
        sidecars.entry().execute("""
                INSERT INTO %s WITH everyone AS (SELECT * FROM %s_trend())
                SELECT everyone.bucket, some.users / everyone.users FROM everyone JOIN %2$s_trend(filter = 'n = 1') AS some ON some.bucket = everyone.bucket""".formatted(copy, table));
        sidecars.assertSame(
                "SELECT * FROM " + copy,
                "SELECT toDate(ts), uniqExactIf(user, ifNull(n = 1, 0)) / uniqExact(user) AS share FROM " + table
                        + " GROUP BY 1 HAVING share > 0");
    }

    @Test
    void argumentsAreEchoedAndListed() {
        assertThat(sidecars.entry()
                        .value("SELECT arguments FROM %s_retention(first = 'n = 1', periods = 1 + 1)".formatted(table)))
                .isEqualTo(
                        "{\"first\":\"n = 1\",\"unit\":\"day\",\"periods\":\"2\",\"cohorts\":\"first_time\",\"returns\":\"on\",\"time_zone\":\"America/St_Johns\"}");
        assertThat(sidecars.entry()
                        .values("SELECT argument FROM %s_help WHERE view = 'events_funnel' AND required"
                                .formatted(table)))
                .containsExactly("steps", "window_seconds");
    }
}
