package io.sluice.receive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.RandomTable;
import io.sluice.core.fixture.SameTable;
import io.sluice.core.load.LoadPlan;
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
        for (long seed = first; seed < first + Long.getLong("seeds", 16); seed++) {
            RandomTable table = RandomTable.of(seed);
            SameTable pair = SameTable.create(cluster, table.definition(), table.shardingKey(), table.keyColumns());
            tables.put(seed, pair);
            cluster.everywhere("SYSTEM STOP MERGES " + pair.loaded() + "_local");
            replaying(seed, () -> {
                LoadPlan plan = receivers.begin(pair.loaded());
                plan.committer()
                        .commit(receivers.upload(plan, table.rows() + " SETTINGS max_block_size = 15000", 1 << 20));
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

    @Test
    void largeValuesAndLargeDictionariesAreReadBackFromAnyGranule() {
        SameTable pair = SameTable.create(
                cluster,
                "(id Int32, ts DateTime, tag LowCardinality(String), many LowCardinality(String), big String, sparse Array(LowCardinality(String)))"
                        + " ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 1000",
                "1",
                List.of("id"));
        String rows = """
                SELECT toInt32(number - 500) AS id, toDateTime(number) AS ts, toLowCardinality(toString(number % 700)) AS tag,
                    toLowCardinality(toString(number)) AS many, repeat('xyz', if(number % 30000 = 301, 900000, 1)) AS big,
                    CAST(if(number % 5000 = 7, ['a', toString(number)], []) AS Array(LowCardinality(String))) AS sparse
                FROM numbers(100000)""";
        receivers.load(pair.loaded(), rows);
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
                "(a UInt64, b UInt64 CODEC(Delta, ZSTD(3)), c UInt64 CODEC(NONE)) ENGINE = MergeTree ORDER BY a",
                "0");
        receivers.load(table, "SELECT number AS a, a AS b, a AS c FROM numbers(1000)");
        Path part = Path.of(cluster.entry()
                .value("SELECT path FROM system.parts WHERE database = " + Sql.literal(table.database())));
        assertThat(Files.readAllBytes(part.resolve("a.bin"))[16]).isEqualTo((byte) 0x82);
        assertThat(Files.readAllBytes(part.resolve("b.bin"))[16]).isEqualTo((byte) 0x90);
        assertThat(Files.readAllBytes(part.resolve("c.bin"))[16]).isEqualTo((byte) 0x02);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            (n Int8) ENGINE = ReplacingMergeTree ORDER BY n | the engine ReplacingMergeTree
            (n Int8) ENGINE = MergeTree ORDER BY n DESC SETTINGS allow_experimental_reverse_key = 1 | a descending key
            (n Int8, m Int8) ENGINE = MergeTree ORDER BY (n, m DESC) SETTINGS allow_experimental_reverse_key = 1 | a descending key
            (n Int8, d Date) ENGINE = MergeTree ORDER BY n TTL d + 1 | a TTL
            (n Int8, d Date, s String TTL d + 1) ENGINE = MergeTree ORDER BY n | a column TTL
            (n Int8, INDEX i n TYPE minmax) ENGINE = MergeTree ORDER BY n | a skip index
            (n Int8, PROJECTION p (SELECT sum(n))) ENGINE = MergeTree ORDER BY n | a projection
            (n Int8, CONSTRAINT c CHECK n > 0) ENGINE = MergeTree ORDER BY n | a constraint
            (n Int8, m Int8 MATERIALIZED n) ENGINE = MergeTree ORDER BY n | the MATERIALIZED column m
            (n Int8, t Tuple(Int8, Int8)) ENGINE = MergeTree ORDER BY n | column t: the type Tuple
            (n Int8, s LowCardinality(Nullable(String))) ENGINE = MergeTree ORDER BY n | the column s of type
            (n Int8, x Nested(a Int8)) ENGINE = MergeTree ORDER BY n | the Nested column x.a
            (n Int8, a Array(Int8)) ENGINE = MergeTree ORDER BY a | the key a
            (n Int8, m Nullable(Int8)) ENGINE = MergeTree PARTITION BY m ORDER BY n SETTINGS allow_nullable_key = 1 | a partition key that reads
            """)
    void whatIsNotSupportedYetIsRefused(String definition, String reason) {
        TableName table = cluster.create(cluster.newDatabase(), "t", definition, "n");
        assertThatThrownBy(() -> receivers.begin(table))
                .hasMessageContaining(reason)
                .hasMessageContaining("yet");
    }

    @Test
    void aMaterializedViewOnAnyShardIsRefused() {
        TableName table = cluster.create(cluster.newDatabase(), "t", "(n Int8) ENGINE = MergeTree ORDER BY n", "n");
        cluster.nodes()
                .get(2)
                .execute("CREATE MATERIALIZED VIEW %s_view ENGINE = Memory AS SELECT n FROM %1$s_local"
                        .formatted(table));
        assertThatThrownBy(() -> receivers.begin(table)).hasMessageContaining("materialized views [t_view]");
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
