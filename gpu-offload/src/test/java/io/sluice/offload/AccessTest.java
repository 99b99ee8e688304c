package io.sluice.offload;

import static io.sluice.offload.Sidecars.assertFunnel;
import static io.sluice.offload.Sidecars.funnel;
import static io.sluice.offload.Sidecars.windowFunnel;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.bridge.Dataset;
import io.sluice.core.Io;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Http;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.offload.condition.ConditionEvaluator;
import io.sluice.offload.gpu.DriverDouble;
import io.sluice.sandbox.Sandbox;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who may ask what, and how much. */
class AccessTest {
    private static final List<String> STEPS = List.of("event = 'e0'", "event = 'e1'");
    private static final String ARGUMENTS = "steps = " + Sql.literals(STEPS) + ", window_seconds = 30";
    /** Over the rows, and so once for each piece of work. */
    private static final String SLOW =
            "window_seconds = 1, steps = " + Sql.literals(Collections.nCopies(32, "sleepEachRow(0.2) < user"));

    private static Sidecars sidecars;
    private static TableName table;

    @BeforeAll
    static void start() {
        sidecars = new Sidecars((sandbox, node) -> Map.of("users.d", """
                <users>
                <acme><password>acme</password><profile>reader</profile><grants><query>GRANT SELECT ON db1.events_acme_*</query></grants></acme>
                <guarded><password>guarded</password><databases><policed><events_local><filter>n = 1</filter></events_local></policed></databases></guarded>
                </users>"""));
        table = sidecars.dataset(3000, 5);
    }

    @AfterAll
    static void stop() {
        sidecars.close();
    }

    @Test
    void anyNodeAnswersAReadOnlyUserInItsOwnTimeZone() {
        String arguments = ARGUMENTS + ", filter = $$ts < '2026-03-08 03:05:00'$$";
        ClickHouse analyst = new ClickHouse(
                sidecars.cluster.nodes().get(2).url(),
                new Credentials(Sandbox.READER, sidecars.cluster.sandbox().password()));
        assertThat(funnel(analyst, table, arguments)).isEqualTo(windowFunnel(analyst, table, STEPS, "30", "1"));
        assertThat(funnel(sidecars.entry().with("session_timezone", "UTC"), table, arguments))
                .isEqualTo(windowFunnel(analyst, table, STEPS, "30", "ts < toDateTime('2026-03-08 03:05:00', 'UTC')"))
                .isNotEqualTo(funnel(analyst, table, arguments));
        assertThatThrownBy(() -> funnel(new ClickHouse(analyst.url(), sidecars.evaluator()), table, arguments))
                .hasMessageContaining("ACCESS_DENIED");
    }

    @Test
    void aComputedTimeThatKeepsItsZoneIsTaken() {
        long second = Sidecars.START + 600;
        sidecars.assertSame(
                "SELECT sum(events) FROM %s_trend(since = toString(toDateTime(%d), 'UTC') || 'Z', time_zone = 'Asia/Tokyo')"
                        .formatted(table, second),
                "SELECT count() FROM %s WHERE ts >= %d".formatted(table, second));
        sidecars.assertSame(
                "SELECT sum(events) FROM %s_trend(since = '2026-03-07 23:40:00') UNION ALL SELECT sum(events) FROM %1$s_trend(since = toDate('2026-03-07') + 1)"
                        .formatted(table),
                "SELECT count() FROM %s WHERE ts >= '2026-03-07 23:40:00' UNION ALL SELECT count() FROM %1$s WHERE ts >= '2026-03-08'"
                        .formatted(table));
    }

    @Test
    void aTenantSeesOnlyItsRowsAlsoInErrors() {
        sidecars.entry()
                .execute("INSERT INTO " + table
                        + " (user, os, page) SELECT number, 'rival', 'their-secret' FROM numbers(30)");
        sidecars.datasets().addTenant(table, "acme", "os = 'ios'");
        sidecars.add(table);
        ClickHouse acme = new ClickHouse(sidecars.entry().url(), new Credentials("acme", "acme"));
        assertThat(funnel(acme, table + "_acme", ARGUMENTS + ", filter = '1 OR 1'"))
                .isEqualTo(windowFunnel(sidecars.entry(), table, STEPS, "30", "os = 'ios'"));
        assertThatThrownBy(() -> funnel(acme, table, ARGUMENTS)).hasMessageContaining("ACCESS_DENIED");
        for (String argument : List.of("filter", "by", "value")) {
            assertThat(acme.values("SELECT events FROM %s_acme_trend(%s = 'toUInt16(substring(page, 2)) > 5')"
                            .formatted(table, argument)))
                    .isNotEmpty();
        }
        // The second node shows whether the engine threw on a distinct value: the condition then goes over the rows, on
        // the CPU.
        for (String guess : List.of("their-secret", "nobody-s")) {
            assertThat(acme.value("SELECT engine FROM %s_acme_trend(filter = $$throwIf(page = '%s') = 0$$)"
                            .formatted(table, guess)))
                    .isEqualTo(DriverDouble.hasDevice() ? "cpu+gpu" : "cpu");
        }
        sidecars.entry()
                .execute("INSERT INTO " + table
                        + " (user, os, page) SELECT number, 'ios', 'their-secret' FROM numbers(9)");
        assertThat(acme.value("SELECT events FROM %s_acme_trend(filter = $$page = 'their-secret'$$)".formatted(table)))
                .isEqualTo("9");
        assertThatThrownBy(() -> sidecars.datasets().addTenant(table, "funnel", "1"))
                .hasMessageContaining("neither funnel nor top");
        assertThatThrownBy(() -> sidecars.datasets().addTenant(table, "other", "secret = 1"))
                .hasMessageContaining("the dataset's columns are");
    }

    @Test
    void aTableThatComesUnderARowPolicyIsRefused() {
        String database = sidecars.cluster.newDatabase();
        sidecars.cluster.everywhere("CREATE DATABASE policed");
        sidecars.cluster.everywhere("CREATE TABLE policed.events_local AS " + table + "_local");
        assertThatThrownBy(() -> sidecars.add(new TableName("policed", "events_local")))
                .hasMessageContaining("row policy");

        TableName front = sidecars.add(
                sidecars.cluster.create(database, "events", Sidecars.COLUMNS.formatted("UInt64", "DateTime"), "user"));
        sidecars.cluster.everywhere(
                "CREATE OR REPLACE TABLE %s AS policed.events_local ENGINE = Distributed(sandbox, policed, events_local, user)"
                        .formatted(front));
        assertThatThrownBy(() -> funnel(sidecars.entry(), front, ARGUMENTS)).hasMessageContaining("row policy");
    }

    @Test
    void keysPathsAndListedDictionariesCanBeRead() {
        String database = sidecars.cluster.newDatabase();
        TableName rich = sidecars.cluster.create(
                database,
                "events",
                "(user Nullable(String), ts Nullable(DateTime), event Enum8('b' = 1, 'a' = 2), props Map(String, String), doc JSON(size UInt8), item UInt32, half ALIAS item / 2) ENGINE = MergeTree ORDER BY ()",
                "cityHash64(ifNull(user, ''))");
        sidecars.entry().execute("""
                INSERT INTO %s SELECT nullIf(toString(number %% 90), '0'), nullIf(number %% 97, 0), 1 + number %% 2, map('ab', toString(number %% 7)),
                    concat('{"size":', toString(number %% 5), if(number %% 4 = 0, '', concat(',"geo":{"city":"c', toString(number %% 3), '"}')), '}'), number %% 11 FROM numbers(3000)""".formatted(rich));
        for (String name : List.of("brands", "hidden")) {
            sidecars.cluster.everywhere(
                    "CREATE DICTIONARY %s.%s (id UInt64, brand String) PRIMARY KEY id SOURCE(CLICKHOUSE(USER '%s' PASSWORD '%s' QUERY $$SELECT number AS id, concat('b', toString(number %% 3)) AS brand FROM numbers(9)$$)) LAYOUT(FLAT()) LIFETIME(0)"
                            .formatted(
                                    database,
                                    name,
                                    Sandbox.USER,
                                    sidecars.cluster.sandbox().password()));
        }
        sidecars.datasets()
                .add(Dataset.of(rich, "user", "ts", "event", List.of())
                        .with(
                                List.of("props['ab']", "doc.size", "doc.geo.city", "item", "half"),
                                List.of("brands"),
                                0));
        String brand = "dictGet('" + database + ".brands', 'brand', item)";
        for (String by : List.of("event", "props['ab']", "doc.size", "half", "upper(" + brand + ")")) {
            String filter =
                    "props [ 'ab' ] != '1' AND doc.size < 4 AND doc.geo.city = 'c1' AND (%s != 'b1' OR dictHas('%s.brands', item + doc.size))"
                            .formatted(brand, database);
            sidecars.assertSame(
                    "SELECT segment, events, users FROM %s_trend(by = $$%s$$, filter = $$%s$$)"
                            .formatted(rich, by, filter),
                    "SELECT toString(%s), count(), uniqExact(user) FROM %s WHERE user IS NOT NULL AND ts IS NOT NULL AND %s GROUP BY 1"
                            .formatted(by, rich, filter));
        }
        assertThatThrownBy(() -> sidecars.entry()
                        .query("SELECT * FROM %s_trend(by = $$%s$$)"
                                .formatted(rich, brand.replace("brands", "hidden"))))
                .hasMessageContaining("one of the dataset's dictionaries");
        assertThatThrownBy(() -> sidecars.entry()
                        .query("SELECT * FROM %s_trend(filter = $$doc.geo.city > '9'$$)".formatted(rich)))
                .hasMessageContaining("is held as text");
        assertThatThrownBy(() -> sidecars.entry()
                        .query("SELECT * FROM %s_trend(filter = $$props['other'] = ''$$)".formatted(rich)))
                .hasMessageContaining("the dataset's columns are");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            funnel(steps = ['1']) | window_seconds is missing
            funnel(steps = ['1'], window_seconds = -1) | number of seconds
            funnel(steps = ['1'], window_seconds = INTERVAL 7 DAY) | INTERVAL
            funnel(steps = ['1'], window_seconds = 1, mode = 'strict') | mode must be one of
            funnel(steps = ['1', '1'], window_seconds = 1, mode = 'strict_once', any_order = 1) | no mode but strict_increase
            funnel(steps = ['1', '1'], window_seconds = 1, step_windows = [1, 2]) | one for each of the 1 gaps
            funnel(steps = arrayWithConstant(33, '1'), window_seconds = 1) | 1 to 32 steps
            funnel_users(steps = ['1'], window_seconds = 1, step = 2) | step must be a whole number from 1 to 1
            retention(first = '1', periods = 0) | periods must be
            paths(depth = 3) | start, goal or both
            trend(fliter = '0') | has no argument fliter
            trend(filter = n = 3) | must be quoted
            trend(by = os) | os
            trend(by = lower(os)) | os
            trend(by = ['os', 'n']) | not an array
            trend(by = 'n + price') | exactly one of the columns
            trend(value = 'page') | in the expression page
            trend(since = 2026-03-02) | must be a quoted time
            trend(since = '2026-02-30') | must be a quoted time
            trend(since = now() - 3600) | would lose its time zone
            trend(until = toDateTime('2026-03-08 12:00:00', 'Asia/Tokyo')) | would lose its time zone
            funnel(steps = ['1', '1', '1'], window_seconds = 1, step_windows = '150 000') | number of seconds
            trend(time_zone = 'Mars/Base') | Mars/Base
            trend(unit = 'year') | hour, day, week, month
            trend(filter = 'secret = page') | the dataset's columns are user, ts, event, n, price, page
            trend(filter = '1), (2') | brackets do not match
            trend(filter = 'event') | in the expression event
            trend(filter = 'count() > 0') | aggregate
            trend(filter = 'rand() % 2') | cannot call rand
            trend(filter = 'user IN (SELECT user FROM db1.events_local)') | subquery
            trend(filter = 'page IN rows') | a table
            trend(filter = 'page IN system.users') | in the expression
            trend(filter = 'user IN db1.events_local') | in the expression
            trend(filter = 'file(''config.xml'') != page') | file
            """)
    void aCallThatCannotBeAnsweredRightlyIsAnError(String call, String message) {
        assertThatThrownBy(() -> sidecars.entry().query("SELECT * FROM " + table + "_" + call))
                .hasMessageContaining(message);
    }

    @Test
    void aKilledQueryStopsItsWorkAndASlowOneRunsOutOfTime() {
        TableName tiny = sidecars.table("UInt64", "DateTime", "user");
        sidecars.entry().execute("INSERT INTO " + tiny + " (user) VALUES (1), (2), (3)");
        sidecars.add(tiny);
        CompletableFuture<List<Long>> slow =
                Parallel.start(() -> funnel(sidecars.entry().with("query_id", "slow"), tiny, SLOW));
        while (!slow.isDone()
                && sidecars.entry()
                        .value(
                                "SELECT count() FROM system.processes WHERE startsWith(query, '(SELECT (if((sleepEachRow')")
                        .equals("0")) {
            Parallel.sleep(Duration.ofMillis(20));
        }
        sidecars.entry().execute("KILL QUERY WHERE query_id = 'slow'");
        assertThatThrownBy(() -> Parallel.await(slow)).hasMessageContaining("cancelled");
        assertThat(metrics()).contains("sluice_offload_queries_seconds_count{engine=\"none\",view=\"funnel\"}");

        sidecars.restart(1 << 30, Duration.ofSeconds(1));
        try {
            assertThatThrownBy(() -> funnel(sidecars.entry(), tiny, SLOW)).hasMessageContaining("took over 1 s");
        } finally {
            sidecars.restart(1 << 30, Duration.ofMinutes(5));
        }
        assertFunnel(sidecars.entry(), tiny, STEPS, 1, "");
    }

    @Test
    void theQueueIsBounded() throws InterruptedException {
        Admission admission = new Admission(Duration.ofMinutes(1));
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        CountDownLatch refused = new CountDownLatch(1);
        List<CompletableFuture<Boolean>> calls = IntStream.range(
                        0, 2 * Admission.MAX_WAITING + Runtime.getRuntime().availableProcessors())
                .mapToObj(i -> Parallel.start(() -> admission.run("q" + i, checkpoint -> release.join()))
                        .exceptionally(failure -> {
                            refused.countDown();
                            return false;
                        }))
                .toList();
        assertThat(refused.await(1, TimeUnit.MINUTES)).isTrue();
        release.complete(true);
        assertThat(calls.stream().filter(CompletableFuture::join)).hasSizeGreaterThanOrEqualTo(Admission.MAX_WAITING);
    }

    @Test
    void theSidecarWantsItsSecretAndAnEvaluatorWithoutGrants() {
        okhttp3.Request bare = new okhttp3.Request.Builder().url(sidecarUrl()).build();
        assertThatThrownBy(() -> Http.callService(bare, "sidecar", true, String.class))
                .hasMessageContaining("secret");
        assertThatThrownBy(() -> new ConditionEvaluator(sidecars.entry(), sidecars.entry()).checkAccount())
                .hasMessageContaining("no grants");
    }

    private static String metrics() {
        return Io.call(() -> new String(
                URI.create(sidecarUrl() + "/metrics").toURL().openStream().readAllBytes(), UTF_8));
    }

    private static String sidecarUrl() {
        return "http://127.0.0.1:" + sidecars.cluster.sandbox().node(1).offloadPort();
    }
}
