package io.sluice.receive;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Effort;
import io.sluice.core.fixture.RandomTable;
import io.sluice.core.fixture.SameTable;
import io.sluice.core.protocol.Route;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadEqualsInsertTest {
    private static Receivers receivers;
    private static Cluster cluster;

    @BeforeAll
    static void start() {
        receivers = new Receivers(3);
        cluster = receivers.cluster;
    }

    @AfterAll
    static void stop() throws IOException {
        receivers.close();
    }

    /** {@code -Dseeds=500} tries more, and {@code -DfirstSeed} replays one. */
    @Test
    void randomTablesEqualInsertedOnesAlsoAfterMergesAndARestart() {
        long first = Long.getLong("firstSeed", 0);
        Map<Long, SameTable> tables = new LinkedHashMap<>();
        for (long seed = first; seed < first + Effort.seeds(6, 16); seed++) {
            RandomTable table = RandomTable.of(seed);
            SameTable pair = SameTable.create(cluster, table.definition(), table.shardingKey(), table.keyColumns());
            tables.put(seed, pair);
            cluster.everywhere("SYSTEM STOP MERGES " + pair.loaded() + "_local");
            Route route = seed % 4 == 3 ? Route.INSERT : Route.PARTS;
            replaying(seed, () -> {
                receivers.load(pair.loaded(), table.rows() + " SETTINGS max_block_size = 1500", route, 1 << 20);
                cluster.entry().execute("INSERT INTO " + pair.inserted() + " " + table.rows());
                pair.checkOrder();
                pair.check();
            });
        }
        cluster.restart();
        tables.forEach((seed, pair) -> replaying(seed, () -> {
            // The engine's own parts must merge with Sluice's.
            for (TableName table : List.of(pair.loaded(), pair.inserted())) {
                cluster.entry()
                        .execute("INSERT INTO " + table + " SELECT * FROM ("
                                + RandomTable.of(seed).rows() + ") WHERE id % 9 = 0");
                cluster.everywhere("OPTIMIZE TABLE " + table + "_local FINAL");
            }
            pair.checkOrder();
            pair.check();
        }));
    }

    @ParameterizedTest
    @CsvSource({"0, Wide", "1000000000, Compact"})
    void largeValuesAndLargeDictionariesAreReadBackFromAnyGranule(long minWideBytes, String kind) {
        SameTable pair = SameTable.create(
                cluster,
                "(id Int32, ts DateTime, tag LowCardinality(String), many LowCardinality(String), big String, sparse Array(LowCardinality(String)))"
                        + " ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 1000, min_bytes_for_wide_part = "
                        + minWideBytes,
                "1",
                List.of("id"));
        String rows = """
                SELECT toInt32(number - 500) AS id, toDateTime(number) AS ts, toLowCardinality(toString(number % 700)) AS tag,
                    toLowCardinality(toString(number)) AS many, repeat('xyz', if(number % 30000 = 301, 900000, 1)) AS big,
                    CAST(if(number % 5000 = 7, ['a', toString(number)], []) AS Array(LowCardinality(String))) AS sparse
                FROM numbers(100000)""";
        receivers.load(pair.loaded(), rows);
        assertThat(cluster.nodes().stream()
                        .flatMap(node -> node
                                .values("SELECT part_type FROM system.parts WHERE level = 0 AND database = "
                                        + Sql.literal(pair.loaded().database()))
                                .stream()))
                .containsOnly(kind);
        cluster.entry().execute("INSERT INTO " + pair.inserted() + " " + rows);
        pair.check();
    }

    @Test
    void aPartitionKeyComputesModuloTheOldWay() {
        SameTable pair = SameTable.create(
                cluster,
                "(id Int32, ts DateTime, tag String) ENGINE = MergeTree PARTITION BY id % 200 ORDER BY ts",
                "1",
                List.of());
        String rows = "SELECT toInt32(arrayJoin([-199, 57, 199, -3])) AS id, toDateTime(5) AS ts, '%' AS tag";
        receivers.load(pair.loaded(), rows);
        cluster.entry().execute("INSERT INTO " + pair.inserted() + " " + rows);
        pair.check();
    }

    @Test
    void aRandomShardingKeySpreadsEvenly() {
        TableName table =
                cluster.create(cluster.newDatabase(), "t", "(n UInt64) ENGINE = MergeTree ORDER BY n", "rand()");
        receivers.load(table, "SELECT number AS n FROM numbers(90000)");
        assertThat(cluster.nodes())
                .allSatisfy(node -> assertThat(Long.parseLong(node.value("SELECT count() FROM " + table + "_local")))
                        .isBetween(28_000L, 32_000L));
    }

    @Test
    void columnsAreCompressedAsTheirCodecsAsk() throws IOException {
        TableName table = cluster.create(
                cluster.newDatabase(),
                "t",
                "(a UInt64, b UInt64 CODEC(Delta, ZSTD(3)), c UInt64 CODEC(NONE)) ENGINE = MergeTree ORDER BY a SETTINGS min_bytes_for_wide_part = 0",
                "0");
        receivers.load(table, "SELECT number AS a, a AS b, a AS c FROM numbers(1000)");
        Path part = Path.of(cluster.entry()
                .value("SELECT path FROM system.parts WHERE database = " + Sql.literal(table.database())));
        assertThat(Files.readAllBytes(part.resolve("a.bin"))[16]).isEqualTo((byte) 0x82);
        assertThat(Files.readAllBytes(part.resolve("b.bin"))[16]).isEqualTo((byte) 0x90);
        assertThat(Files.readAllBytes(part.resolve("c.bin"))[16]).isEqualTo((byte) 0x02);
    }

    private static void replaying(long seed, Runnable check) {
        try {
            check.run();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "seed " + seed + ": " + RandomTable.of(seed).definition(), e);
        }
    }
}
