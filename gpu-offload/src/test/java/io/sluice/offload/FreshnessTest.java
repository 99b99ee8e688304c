package io.sluice.offload;

import static io.sluice.offload.Sidecars.assertFunnel;
import static io.sluice.offload.Sidecars.funnel;
import static io.sluice.offload.Sidecars.windowFunnel;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.ShardStatus;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the sidecars follow a table, and keep to their memory. */
class FreshnessTest {
    private static final List<String> STEPS = List.of("event = 'e0'", "event = 'e1'", "n > 3");
    private static final String ARGUMENTS = "steps = " + Sql.literals(STEPS) + ", window_seconds = 30";

    private static Sidecars sidecars;

    @BeforeAll
    static void start() {
        sidecars = new Sidecars();
    }

    @AfterAll
    static void stop() {
        sidecars.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cityHash64(user)", "rand()"})
    void everyKindOfChangeShowsInTheNextAnswer(String shardingKey) {
        TableName table = sidecars.table("UInt64", "DateTime", shardingKey);
        sidecars.insert(table, "%s", 5000, 0, 5);
        sidecars.add(table);
        List<String> changes = List.of(
                "OPTIMIZE TABLE %s FINAL",
                "ALTER TABLE %s DELETE WHERE user %% 5 = 0 SETTINGS mutations_sync = 1",
                "ALTER TABLE %s UPDATE n = 9 WHERE user %% 3 = 0 SETTINGS mutations_sync = 1",
                "ALTER TABLE %s UPDATE secret = 'x' WHERE 1 SETTINGS mutations_sync = 1",
                "DELETE FROM %s WHERE user %% 7 = 0",
                "UPDATE %s SET n = 0 WHERE user %% 2 = 0",
                "OPTIMIZE TABLE %s FINAL",
                "DELETE FROM %s WHERE user %% 11 = 1 SETTINGS lightweight_delete_mode = 'lightweight_update_force'",
                "ALTER TABLE %s MODIFY TTL ts + INTERVAL 1 DAY DELETE WHERE price > 8 SETTINGS mutations_sync = 1",
                "ALTER TABLE %s REMOVE TTL",
                "ALTER TABLE %s DROP COLUMN n, ADD COLUMN n Nullable(Int32) DEFAULT 5",
                "ALTER TABLE %s MODIFY COLUMN n DEFAULT 1",
                "ALTER TABLE %s MODIFY COLUMN n Nullable(Float64)",
                "ALTER TABLE %s DETACH PARTITION 1",
                "ALTER TABLE %s ATTACH PARTITION 1",
                "ALTER TABLE %s DROP PARTITION 0",
                "DELETE FROM %s WHERE 1",
                "TRUNCATE TABLE %s");
        for (int i = 0; i < changes.size(); i++) {
            sidecars.cluster.everywhere(changes.get(i).formatted(table + "_local"));
            assertFunnel(sidecars.entry(), table, STEPS, 30, "");
            sidecars.insert(table, "%s", 700, i + 1, 5);
            if (i % 2 == 0) {
                assertFunnel(sidecars.entry(), table, STEPS, 30, "");
            }
        }
    }

    @Test
    void whatIsReadFollowsTheChange() {
        TableName table =
                new TableName(sidecars.table("UInt64", "DateTime", "1").database(), "events_local");
        sidecars.entry().execute("SYSTEM STOP MERGES " + table);
        sidecars.insert(table, "%s", 400_000, 0, 5);
        sidecars.add(table);
        ToLongFunction<Runnable> bytesSent = change -> {
            change.run();
            long before = sentBytes();
            List<Long> answer = funnel(sidecars.entry(), table, ARGUMENTS);
            long sent = sentBytes() - before;
            assertThat(answer).isEqualTo(windowFunnel(sidecars.entry(), table, STEPS, "30", "1"));
            return sent;
        };
        Consumer<String> run = sql -> sidecars.entry().execute(sql.formatted(table));
        assertThat(bytesSent.applyAsLong(() -> sidecars.insert(table, "%s + 9000", 300, 1, 5)))
                .isLessThan(100_000);
        assertThat(bytesSent.applyAsLong(() -> List.of("SYSTEM START MERGES %s", "OPTIMIZE TABLE %s FINAL")
                        .forEach(run)))
                .isLessThan(20_000);
        assertThat(bytesSent.applyAsLong(() -> run.accept("DELETE FROM %s WHERE user = 777")))
                .isLessThan(300_000);
        assertThat(bytesSent.applyAsLong(() -> run.accept("ALTER TABLE %s DROP PARTITION 0")))
                .isLessThan(20_000);
        assertThat(bytesSent.applyAsLong(
                        () -> run.accept("ALTER TABLE %s UPDATE n = n + 1 WHERE 1 SETTINGS mutations_sync = 1")))
                .isGreaterThan(5_000_000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ReplacingMergeTree(version, deleted) PARTITION BY toDate(ts) ORDER BY (user, ts)",
                "ReplacingMergeTree(version) PARTITION BY version % 2 ORDER BY (user, ts)",
                "CollapsingMergeTree(sign) ORDER BY (user, ts)",
                "VersionedCollapsingMergeTree(sign, deleted) PARTITION BY user % 2 ORDER BY (user, ts)"
            })
    void foldingTablesAreReadAsFinalWould(String engine) {
        String columns = Sidecars.COLUMNS.formatted("UInt64", "DateTime").replaceFirst("(?s)\\)\\s+ENGINE.*", "")
                + ", version UInt32 DEFAULT cityHash64(page, price), deleted UInt8 DEFAULT price < 1, sign Int8 DEFAULT if(price < 3, -1, 1)) ENGINE = "
                + engine;
        TableName table = sidecars.add(
                sidecars.cluster.create(sidecars.cluster.newDatabase(), "events", columns, "cityHash64(user)"));
        sidecars.cluster.everywhere("SYSTEM STOP MERGES " + table + "_local");
        for (int round = 0; round < 6; round++) {
            sidecars.insert(table, "%s", round % 2 == 0 ? 3000 : 20, round, 5);
            if (round == 5) {
                sidecars.cluster.everywhere("SYSTEM START MERGES " + table + "_local");
                sidecars.cluster.everywhere("OPTIMIZE TABLE " + table + "_local FINAL");
            }
            assertThat(funnel(sidecars.entry(), table, ARGUMENTS))
                    .isEqualTo(windowFunnel(sidecars.entry(), table + " FINAL", STEPS, "30", "1"));
        }
    }

    /** The writer inserts the users 1, 2, 3 and so on, and deletes from the front. At any moment they are a run of 4 or 5. */
    @ParameterizedTest
    @ValueSource(strings = {"MergeTree", "ReplacingMergeTree"})
    void anAnswerIsTheTableAtOneMomentOfTheQuery(String engine) {
        ClickHouse node = sidecars.entry();
        TableName table = new TableName(sidecars.cluster.newDatabase(), "events");
        node.execute(
                "CREATE TABLE %s (user UInt64, ts DateTime, event String) ENGINE = %s PARTITION BY user %% 3 ORDER BY user SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1"
                        .formatted(table, engine));
        node.execute("INSERT INTO %s (user) VALUES (1), (2), (3), (4)".formatted(table));
        sidecars.datasets().add(Dataset.of(table, "user", "ts", "event", List.of()));
        AtomicInteger acknowledged = new AtomicInteger(4);
        CompletableFuture<Boolean> writer = Parallel.start(() -> {
            for (int user = 5; user < 35; user++) {
                node.execute("INSERT INTO %s (user) VALUES (%d)".formatted(table, user));
                acknowledged.set(user);
                node.execute(user % 4 == 0 ? "OPTIMIZE TABLE " + table : "SELECT 1");
                node.execute("DELETE FROM %s WHERE user = %d SETTINGS lightweight_delete_mode = '%s'"
                        .formatted(table, user - 4, user < 20 ? "alter_update" : "lightweight_update_force"));
            }
            return true;
        });
        Parallel.forEach(List.of(1, 2), reader -> {
            while (!writer.isDone()) {
                int known = acknowledged.get();
                List<Integer> users = node
                        .values(
                                "SELECT user FROM %s_funnel_users(steps = ['1'], window_seconds = 0, step = 1) ORDER BY user"
                                        .formatted(table))
                        .stream()
                        .map(Integer::valueOf)
                        .toList();
                assertThat(users)
                        .hasSizeBetween(4, 5)
                        .isEqualTo(IntStream.range(0, users.size())
                                .mapToObj(i -> users.get(0) + i)
                                .toList());
                assertThat(users.getLast()).isGreaterThanOrEqualTo(known);
            }
        });
        Parallel.await(writer);
    }

    @ParameterizedTest
    @CsvSource({"cityHash64(user), 500000", "rand(), 500000", "cityHash64(user), 30000"})
    void whatDoesNotFitIsStreamed(String shardingKey, long memory) {
        sidecars.restart(memory, Duration.ofMinutes(5));
        try {
            TableName table = sidecars.table("UInt64", "DateTime", shardingKey);
            sidecars.insert(table, "%s %% 1000", 150_000, 0, 600);
            sidecars.add(table);
            sidecars.insert(table, "%s", 1000, 1, 600);
            assertFunnel(sidecars.entry(), table, STEPS, 3000, "");
            assertFunnel(sidecars.entry(), table, STEPS, 3000, "ts < '2026-03-09'");
            assertFunnel(sidecars.entry(), table, STEPS, 3000, "ts >= '2026-03-11'");
            assertThat(sidecars.datasets().status(table, false)).allSatisfy(shard -> {
                assertThat(shard.bytes()).isLessThanOrEqualTo(memory);
                assertThat(shard.warm()).startsWith("since 2026-03");
            });
            assertThat(engine(table, "")).contains("streamed");
            assertThat(engine(table, ", since = '2026-03-11'").contains("streamed"))
                    .isEqualTo(memory < 100_000);
        } finally {
            sidecars.restart(1 << 30, Duration.ofMinutes(5));
        }
    }

    @Test
    void onlyRecentDaysAreResidentIfTheDatasetSaysSo() {
        TableName table = sidecars.table("UInt64", "DateTime", "cityHash64(user)");
        sidecars.entry()
                .execute(
                        "INSERT INTO %s (user, ts, event) SELECT number %% 50, now() - intDiv(number, 100) * 86400 * 10, 'e0' FROM numbers(1000)"
                                .formatted(table));
        Dataset recent = Sidecars.definition(table).with(List.of("n"), List.of(), 15);
        assertThat(sidecars.datasets().estimate(recent).stream()
                        .mapToLong(ShardStatus::rows)
                        .sum())
                .isEqualTo(200);
        assertThat(sidecars.datasets().add(recent).stream()
                        .mapToLong(ShardStatus::rows)
                        .sum())
                .isEqualTo(200);
        assertThat(sidecars.entry().value("SELECT sum(events) FROM %s_trend()".formatted(table)))
                .isEqualTo("1000");
        assertThat(engine(table, ", since = today() - 15")).doesNotContain("streamed");
    }

    @Test
    void theEstimateIsClose() {
        TableName table = sidecars.dataset(300_000, 5);
        assertThat((double) sidecars.datasets()
                                .estimate(Sidecars.definition(table))
                                .get(0)
                                .bytes()
                        / sidecars.datasets().status(table, false).get(0).bytes())
                .isBetween(0.85, 1.15);
    }

    private static String engine(TableName table, String more) {
        return sidecars.entry().value("SELECT engine FROM %s_funnel(%s%s)".formatted(table, ARGUMENTS, more));
    }

    private static long sentBytes() {
        return Long.parseLong(
                sidecars.entry().value("SELECT value FROM system.events WHERE event = 'NetworkSendBytes'"));
    }
}
