package io.sluice.offload;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.bridge.ShardStatus;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Http;
import io.sluice.core.client.ResultRow;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.offload.condition.ConditionEvaluator;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxNode;
import io.sluice.service.HttpService;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The view against the engine's own windowFunnel, on three shards. */
class FunnelViewTest {
    private static final String COLUMNS =
            "(user %s, ts DateTime, event LowCardinality(String), n Nullable(Int32), price Decimal(9, 2),"
                    + " page String, secret String) ENGINE = MergeTree PARTITION BY toYYYYMMDD(ts) %% 2 ORDER BY (event, ts)"
                    + " SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1";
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
            "page != '/3'",
            "1",
            "NULL",
            "ts >= '2026-03-08 00:10:00'",
            "ts < toDateTime('2026-03-08 04:00:00', 'UTC') + INTERVAL 7 MINUTE",
            "1772941000 > ts",
            "ts BETWEEN '2026-03-07 23:50:00' AND '2026-03-08 00:20:00'",
            "ts > now()",
            "toMinute(ts) % 2 = 0",
            "ts = 1772940600",
            "ts > 1772941000 = 0",
            "n < price",
            "cityHash64(user) % 3 != 0",
            "NOT n = 1",
            "(n > 1 ? event = 'e0' AND price > 1 : page = '/1')",
            "CASE WHEN n > 1 AND price > 2 THEN 1 ELSE 0 END",
            "and(n > 0, page < '/5')",
            "`event` = $$e1$$ /* ) */");
    private static final List<String> STEPS = List.of("event = 'e0'", "event = 'e1'", "n > 3");

    private static Cluster cluster;
    private static final List<HttpService> sidecars = new ArrayList<>();

    @BeforeAll
    static void start() {
        cluster = new Cluster(3);
        Sandbox sandbox = cluster.sandbox();
        for (SandboxNode node : sandbox.nodes()) {
            sidecars.add(startSidecar(node));
        }
    }

    @AfterAll
    static void stop() {
        sidecars.forEach(HttpService::close);
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UInt64", "String", "UUID"})
    void randomFunnelsEqualWindowFunnel(String userType) {
        TableName table = dataset(userType, userType.equals("UInt64") ? 900_000 : 20_000);
        for (long seed = 0; seed < (userType.equals("UInt64") ? 40 : 60); seed++) {
            Random random = new Random(seed * 31 + userType.hashCode());
            List<String> steps = Stream.generate(() -> condition(random, 0))
                    .limit(1 + random.nextInt(4))
                    .toList();
            assertSame(
                    table,
                    steps,
                    new long[] {0, 5, 60, 100_000}[random.nextInt(4)],
                    random.nextBoolean() ? "" : condition(random, 0));
        }
    }

    @Test
    void everyKindOfChangeShowsInTheNextAnswer() {
        TableName table = dataset("UInt64", 5000);
        List<String> changes = List.of(
                "OPTIMIZE TABLE %s FINAL",
                "ALTER TABLE %s DELETE WHERE user %% 5 = 0 SETTINGS mutations_sync = 1",
                "ALTER TABLE %s UPDATE n = 9 WHERE user %% 3 = 0 SETTINGS mutations_sync = 1",
                "ALTER TABLE %s UPDATE secret = 'x' WHERE 1 SETTINGS mutations_sync = 1",
                "DELETE FROM %s WHERE user %% 7 = 0",
                "UPDATE %s SET n = 0 WHERE user %% 2 = 0",
                "OPTIMIZE TABLE %s FINAL",
                "ALTER TABLE %s MODIFY COLUMN n Nullable(Float64)",
                "ALTER TABLE %s DROP PARTITION 0",
                "DELETE FROM %s WHERE 1",
                "TRUNCATE TABLE %s");
        for (int i = 0; i < changes.size(); i++) {
            cluster.everywhere(changes.get(i).formatted(table + "_local"));
            assertSame(table, STEPS, 30, "");
            insert(table, "UInt64", 700, i + 1);
            assertSame(table, STEPS, 30, "");
        }
    }

    @Test
    void anAcknowledgedInsertIsCountedWhileMergesRun() {
        TableName table = dataset("UInt64", 0);
        for (int users = 1; users <= 60; users++) {
            cluster.entry().execute("INSERT INTO %s (user, event) VALUES (%d, 'e0')".formatted(table, users));
            String merge = "OPTIMIZE TABLE " + table + "_local";
            CompletableFuture<Boolean> merging = Parallel.start(() -> {
                cluster.everywhere(merge);
                return true;
            });
            assertThat(funnel(cluster.entry(), table, "steps = [$$event = 'e0'$$], window_seconds = 1"))
                    .containsExactly((long) users);
            Parallel.await(merging);
        }
    }

    @Test
    void aConditionMayThrowOnRowsThatItsNeighboursExclude() {
        TableName table = dataset("UInt64", 3000);
        cluster.entry().execute("INSERT INTO " + table + " (user, ts, event, n) VALUES (1, 1772940600, 'odd', -77)");
        assertSame(table, List.of("event != 'odd' AND intDiv(100, n + 77) > 0"), 9, "");
        assertSame(table, List.of("intDiv(100, n + 77) > 0"), 9, "event != 'odd'");
    }

    @Test
    void anyNodeAnswersAReadOnlyUserInItsOwnTimeZoneAlsoAfterARestart() {
        TableName table = dataset("UInt64", 3000);
        sidecars.get(1).close();
        String arguments =
                "steps = [$$event = 'e0'$$], window_seconds = 60 * 60, filter = $$ts < '2026-03-08 03:25:00'$$";
        assertThatThrownBy(() -> funnel(cluster.entry(), table, arguments))
                .hasMessageContaining("no answer from the sidecar");
        sidecars.set(1, startSidecar(cluster.sandbox().node(2)));

        ClickHouse analyst = new ClickHouse(
                cluster.nodes().get(2).url(),
                new Credentials(Sandbox.READER, cluster.sandbox().password()));
        assertThat(funnel(analyst, table, arguments)).isEqualTo(oracle(table, List.of("event = 'e0'"), 3600, "1"));
        assertThat(funnel(cluster.entry().with("session_timezone", "UTC"), table, arguments))
                .isEqualTo(
                        oracle(table, List.of("event = 'e0'"), 3600, "ts < toDateTime('2026-03-08 03:25:00', 'UTC')"))
                .isNotEqualTo(funnel(analyst, table, arguments));
        assertThatThrownBy(() -> funnel(new ClickHouse(analyst.url(), evaluator()), table, arguments))
                .hasMessageContaining("ACCESS_DENIED");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            steps = ['1'] | window_seconds is missing
            steps = ['1'], window_seconds = -1 | whole number
            steps = ['1'], window_seconds = 1.5 | whole number
            steps = ['1'], window_seconds = INTERVAL 7 DAY | INTERVAL
            steps = ['1'], window_seconds = 1, fliter = '0' | has no argument fliter
            steps = ['1'], window_seconds = 1, filter = n = 3 | must be quoted
            steps = ['1'], window_seconds = 1, mode = 'strict_order' | mode is not supported yet
            steps = ['1'], window_seconds = 1, by = 'page' | by is not supported yet
            steps = arrayWithConstant(33, '1'), window_seconds = 1 | 1 to 32 steps
            steps = ['secret = page'], window_seconds = 1 | the dataset's columns are user, ts, event, n, price, page
            steps = ['1), (2'], window_seconds = 1 | brackets do not match
            steps = ['event'], window_seconds = 1 | in the condition event
            steps = ['count() > 0'], window_seconds = 1 | aggregate
            steps = ['rand() % 2'], window_seconds = 1 | cannot call rand
            steps = ['user IN (SELECT user FROM $_local)'], window_seconds = 1 | Not enough privileges
            steps = ['page IN (SELECT name FROM system.users)'], window_seconds = 1 | Not enough privileges
            steps = ['page IN (SELECT * FROM `/etc/passwd`)'], window_seconds = 1 | in the condition
            steps = ['page IN (SELECT * FROM fileCluster(sandbox, ''config.xml'', LineAsString))'], window_seconds = 1 | Not enough privileges
            """)
    void aCallThatCannotBeAnsweredRightlyIsAnError(String arguments, String message) {
        TableName table = dataset("UInt64", 1);
        assertThatThrownBy(() -> funnel(cluster.entry(), table, arguments.replace("$", table.toString())))
                .hasMessageContaining(message);
    }

    @Test
    void usersOnSeveralShardsAreRefusedNotCountedTwice() {
        TableName scattered = cluster.create(cluster.newDatabase(), "events", COLUMNS.formatted("UInt64"), "rand()");
        assertThatThrownBy(() -> add(scattered)).hasMessageContaining("not sharded by user alone");

        TableName table = dataset("UInt64", 100);
        cluster.everywhere("INSERT INTO " + table + "_local (user) VALUES (1)");
        assertThatThrownBy(() -> assertSame(table, STEPS, 1, "")).hasMessageContaining("could be counted twice");
    }

    @Test
    void aDistributedTablePointedElsewhereIsFollowed() {
        TableName table = dataset("UInt64", 100);
        assertSame(table, STEPS, 30, "");
        TableName other = dataset("UInt64", 4000);
        cluster.everywhere("CREATE OR REPLACE TABLE %s AS %s".formatted(table, other));
        assertSame(table, STEPS, 30, "");
    }

    @Test
    void datasetsAreListedAndDroppedAndNeverReplaceAUsersTable() {
        TableName table = dataset("UInt64", 100);
        Datasets datasets = new Datasets(cluster.entry());
        assertThat(datasets.list()).extracting(Dataset::table).contains(table);
        assertThat(datasets.status(table).stream().mapToLong(ShardStatus::rows).sum())
                .isEqualTo(100);
        datasets.drop(table);
        assertThat(new Datasets(cluster.nodes().get(2)).list())
                .extracting(Dataset::table)
                .doesNotContain(table);

        cluster.nodes().get(1).execute("CREATE TABLE " + table + "_funnel (n UInt8) ENGINE = Memory");
        assertThatThrownBy(() -> add(table)).hasMessageContaining("is not Sluice's");
    }

    @Test
    void theSidecarWantsItsSecretAndAnEvaluatorWithoutGrants() {
        okhttp3.Request bare = new okhttp3.Request.Builder()
                .url("http://127.0.0.1:" + sidecars.get(0).port())
                .build();
        assertThatThrownBy(() -> Http.callService(bare, "sidecar", true, String.class))
                .hasMessageContaining("secret");
        assertThatThrownBy(() -> new ConditionEvaluator(cluster.entry(), cluster.entry()).checkAccount())
                .hasMessageContaining("no grants");
    }

    private static HttpService startSidecar(SandboxNode node) {
        return new HttpService(
                node.offloadPort(),
                new Sidecar(
                        cluster.entry().at(node.url()),
                        evaluator(),
                        cluster.sandbox().offloadSecret()));
    }

    private static Credentials evaluator() {
        return new Credentials(Sandbox.EVALUATOR, cluster.sandbox().evaluatorPassword());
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

    private static TableName dataset(String userType, int rows) {
        TableName table =
                cluster.create(cluster.newDatabase(), "events", COLUMNS.formatted(userType), "cityHash64(user)");
        insert(table, userType, rows, 0);
        add(table);
        return table;
    }

    private static void add(TableName table) {
        new Datasets(cluster.entry()).add(Dataset.of(table, "user", "ts", "event", List.of("n", "price", "page")));
    }

    /** Many ties in time, a few heavy users, and more event names than have bitmaps. */
    private static void insert(TableName table, String userType, int rows, int seed) {
        String user = "toUInt64(pow(cityHash64(h, 1) % 10000 / 10000, 3) * " + (rows / 15 + 50) + ")";
        cluster.entry().execute("""
                INSERT INTO %s SELECT %s, 1772940000 + cityHash64(h, 2) %% 500 * 5, concat('e', toString(toUInt8(pow(h %% 1000 / 1000, 2) * 20))),
                    nullIf(toInt32(cityHash64(h, 3) %% 7), 6), cityHash64(h, 4) %% 1000 / 100, concat('/', toString(cityHash64(h, 5) %% 300)), 'hidden'
                FROM (SELECT cityHash64(number, %d) AS h FROM numbers(%d))""".formatted(
                table, userType.equals("UUID") ? "reinterpretAsUUID(sipHash128(" + user + "))" : user, seed, rows));
    }

    private static void assertSame(TableName table, List<String> steps, long window, String filter) {
        String arguments = "steps = %s, window_seconds = %d%s"
                .formatted(Sql.literals(steps), window, filter.isEmpty() ? "" : ", filter = " + Sql.literal(filter));
        assertThat(funnel(cluster.entry(), table, arguments))
                .as(arguments)
                .isEqualTo(oracle(table, steps, window, filter.isEmpty() ? "1" : filter));
    }

    private static List<Long> funnel(ClickHouse node, TableName table, String arguments) {
        return node.query("SELECT users FROM " + table + "_funnel(" + arguments + ") ORDER BY step").stream()
                .map(row -> row.number(0))
                .toList();
    }

    private static List<Long> oracle(TableName table, List<String> steps, long window, String filter) {
        ResultRow counts = cluster.entry()
                .query("SELECT %s FROM (SELECT windowFunnel(%d)(ts, %s) AS level FROM %s WHERE (%s) != 0 GROUP BY user)"
                        .formatted(
                                IntStream.rangeClosed(1, steps.size())
                                        .mapToObj(step -> "countIf(level >= " + step + ")")
                                        .collect(joining(", ")),
                                window,
                                steps.stream()
                                        .map(step -> "ifNull((" + step + ") != 0, 0)")
                                        .collect(joining(", ")),
                                table,
                                filter))
                .get(0);
        return counts.cells().stream().map(Long::valueOf).toList();
    }
}
