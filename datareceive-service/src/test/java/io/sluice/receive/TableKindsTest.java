package io.sluice.receive;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Effort;
import io.sluice.core.fixture.Loader;
import io.sluice.core.fixture.SameTable;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Route;
import io.sluice.core.sql.TableName;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an INSERT does beside storing rows, on both routes. */
@ParameterizedClass
@EnumSource(Route.class)
class TableKindsTest {
    private static final String ROWS =
            "SELECT toInt32(number % 700) AS k, number AS n, toString(number % 13) AS s FROM numbers(3000)";
    private static Receivers receivers;
    private static Cluster cluster;

    @Parameter
    Route route;

    @BeforeAll
    static void start() {
        receivers = new Receivers(new Cluster(
                2,
                (sandbox, node) -> Map.of(
                        "config.d",
                                """
                <storage_configuration>
                    <disks><a><path>%1$s/a/</path></a><b><path>%1$s/b/</path></b><cold><path>%1$s/cold/</path></cold></disks>
                    <policies><tiers><volumes><hot><disk>a</disk><disk>b</disk></hot><old><disk>cold</disk></old></volumes><move_factor>0</move_factor></tiers></policies>
                </storage_configuration>
                <remote_servers>
                    <weighted><shard><weight>3</weight>%2$s</shard><shard><weight>2</weight>%3$s</shard></weighted>
                    <mirrored><shard>%2$s%3$s</shard></mirrored>
                </remote_servers>""".formatted(
                                        node.directory(), Cluster.replica(sandbox, 1), Cluster.replica(sandbox, 2)),
                        "users.d",
                                """
                <users><least><password>p</password><profile>server</profile><grants>
                    <query>GRANT INSERT, ALTER DELETE ON granted.*</query>
                    <query>GRANT SELECT, INSERT, ALTER TABLE, CREATE DATABASE, CREATE TABLE, CREATE VIEW, DROP TABLE, DROP VIEW, TRUNCATE, OPTIMIZE, CHECK, SYSTEM MERGES, SYSTEM SYNC REPLICA ON sluice.*</query>
                    <query>GRANT READ ON REMOTE</query><query>GRANT TABLE ENGINE ON *</query>
                    %s
                </grants></least></users>""".formatted(Stream.of(
                                                "clusters",
                                                "macros",
                                                "disks",
                                                "storage_policies",
                                                "parts",
                                                "replicas",
                                                "data_skipping_indices")
                                        .map(table -> "<query>GRANT SELECT ON system." + table + "</query>")
                                        .collect(joining())))));
        cluster = receivers.cluster;
    }

    @AfterAll
    static void stop() {
        receivers.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            | ReplacingMergeTree ORDER BY k
            | ReplacingMergeTree ORDER BY n
            , v UInt8 DEFAULT n % 3, gone UInt8 DEFAULT n % 2 | ReplacingMergeTree(v, gone) PARTITION BY k % 3 ORDER BY k
            , `the v` Int16 DEFAULT toInt16(cityHash64(n) % 3) - 1, f Nullable(Float64) DEFAULT [0., -0., nan, NULL][n % 4 + 1] | ReplacingMergeTree(`the v`) PARTITION BY k % 2 ORDER BY (f, s) SETTINGS allow_nullable_key = 1
            , v DateTime64(3) DEFAULT n % 11, INDEX i s TYPE set(5), PROJECTION p (SELECT s, sum(n) GROUP BY s) | ReplacingMergeTree(v) ORDER BY k % 50 SETTINGS deduplicate_merge_projection_mode = 'rebuild'
            , sign Int8 DEFAULT if(n % 3 = 1, -1, 1), INDEX i s TYPE set(5), PROJECTION p (SELECT s, sum(n) GROUP BY s) | CollapsingMergeTree(sign) PARTITION BY k % 7 ORDER BY k SETTINGS deduplicate_merge_projection_mode = 'rebuild'
            | SummingMergeTree ORDER BY n
            | SummingMergeTree(n) ORDER BY (k, s)
            , z Int64 DEFAULT n % 2 | SummingMergeTree(z) ORDER BY n
            , sign Int8 DEFAULT if(n % 3 = 1, -1, 1) | CollapsingMergeTree(sign) ORDER BY k
            , sign Int8 DEFAULT if(n % 3 = 1, -1, 1) | VersionedCollapsingMergeTree(sign, n) ORDER BY k
            , top SimpleAggregateFunction(max, UInt64) DEFAULT n | AggregatingMergeTree ORDER BY k SETTINGS allow_dimensions_outside_sorting_key = 1
            , m Nullable(UInt64) DEFAULT nullIf(n % 3, 0) | CoalescingMergeTree ORDER BY k
            , e UInt8 EPHEMERAL 7, a Int64 ALIAS k * 2, d Int64 DEFAULT a + e, m String MATERIALIZED concat(s, toString(d)) | MergeTree PARTITION BY length(m) ORDER BY m
            , `x.a` Array(UInt64) DEFAULT range(n % 3), `x.b` Array(String) DEFAULT arrayWithConstant(n % 3, s), p Point DEFAULT (n, k) | MergeTree ORDER BY k
            , l LowCardinality(Nullable(FixedString(2))) DEFAULT nullIf(s, '1') | MergeTree PARTITION BY ifNull(l, 'x') < '5' ORDER BY k
            , d Date DEFAULT today() - k, t String DEFAULT s TTL d + 9000 | MergeTree ORDER BY k TTL d + 5000
            , INDEX i s TYPE set(5), PROJECTION p (SELECT s, sum(n) GROUP BY s), CONSTRAINT c CHECK k < 700 | MergeTree ORDER BY k SETTINGS add_minmax_index_for_numeric_columns = 1
            , d Date DEFAULT today() - k, INDEX i s TYPE set(5) | MergeTree PARTITION BY k > 300 ORDER BY k TTL d + 100 TO VOLUME 'old' SETTINGS storage_policy = 'tiers'
            | MergeTree ORDER BY k SETTINGS storage_policy = 'tiers', enable_block_number_column = 1
            """)
    void aLoadEqualsAnInsert(String columns, String engine) {
        SameTable pair = pair(columns == null ? "" : columns, engine);
        receivers.load(pair.loaded(), ROWS, route, 1 << 30);
        cluster.entry().execute("INSERT INTO " + pair.inserted() + " (k, n, s) " + ROWS);
        pair.checkContent();
        pair.same(
                cluster.entry(),
                "SELECT name, data_compressed_bytes > 0 FROM system.data_skipping_indices WHERE database || '.' || table = '$' ORDER BY 1");
        pair.same(
                cluster.entry(),
                "SELECT DISTINCT projections, move_ttl_info.expression FROM system.parts WHERE active AND database || '.' || table = '$'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            , j JSON DEFAULT concat('{"a": ', s, '}'), m Int64 MATERIALIZED j.a::Int64 | MergeTree ORDER BY m | the column j of type JSON
            , v Array(Variant(String, UInt64)) DEFAULT ['a'], t BFloat16 DEFAULT k | MergeTree ORDER BY k | the column v of type
            , u AggregateFunction(uniqExact, UInt8) MATERIALIZED initializeAggregation('uniqExactState', toUInt8(1)) | AggregatingMergeTree ORDER BY k SETTINGS allow_dimensions_outside_sorting_key = 1 | the column u of type
            , a Array(Int32) DEFAULT [k % 5] | ReplacingMergeTree PARTITION BY k % 2 ORDER BY a | the key a
            , m Nullable(Int8) DEFAULT nullIf(k % 3, 0) | MergeTree PARTITION BY m ORDER BY k SETTINGS allow_nullable_key = 1 | the key m
            , f Float64 DEFAULT k / 7 | MergeTree PARTITION BY f > 50 ORDER BY k | the column f of type Float64 in its partition key
            | MergeTree ORDER BY k SETTINGS index_granularity_bytes = 0, min_bytes_for_wide_part = 0 | index_granularity_bytes = 0
            """)
    void whatTheWriterCannotDoTakesTheInsertRoute(String columns, String engine, String reason) {
        assumeTrue(route == Route.INSERT);
        SameTable pair = pair(columns == null ? "" : columns, engine);
        assertThat(receivers.loader(pair.loaded()).load(ROWS).reason()).contains(reason);
        cluster.entry().execute("INSERT INTO " + pair.inserted() + " (k, n, s) " + ROWS);
        pair.checkContent();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            , CONSTRAINT small CHECK k < 699 | MergeTree ORDER BY k | a row breaks the constraint small (k < 699), k = 699
            , sign Int8 DEFAULT 2 | CollapsingMergeTree(sign) ORDER BY k | a sign is 1 or -1
            , x Nested(a Int8), `x.b` Array(Int8) DEFAULT [1], `x.c` Array(Int8) DEFAULT [] | MergeTree ORDER BY k | must have one length
            , d UInt8 DEFAULT throwIf(k = 5, 'no fives') | MergeTree ORDER BY k | no fives
            | Memory | only the MergeTree family
            """)
    void whatAnInsertRefusesChangesNothing(String columns, String engine, String message) {
        TableName table = pair(columns == null ? "" : columns, engine).loaded();
        assertThatThrownBy(() -> receivers.loader(table).route(route).load(ROWS))
                .hasMessageContaining(message);
        assertThat(cluster.entry().value("SELECT count() FROM " + table)).isEqualTo("0");
        assertThat(cluster.leftovers(table.database())).isEmpty();
    }

    @Test
    void viewsGetTheUnfoldedRowsOnceAlsoInACascade() {
        SameTable pair = pair(", m UInt64 MATERIALIZED n * 2", "ReplacingMergeTree ORDER BY k");
        for (TableName table : List.of(pair.loaded(), pair.inserted())) {
            Stream.of(
                            "CREATE TABLE $_pass (s String, m UInt64, d UInt8 DEFAULT 3) ENGINE = Null",
                            "CREATE TABLE $_sums_local (s String, total UInt64) ENGINE = SummingMergeTree PARTITION BY length(s) ORDER BY s",
                            "CREATE MATERIALIZED VIEW $_a TO $_pass AS SELECT " + table.table()
                                    + "_local.s AS s, m FROM $_local WHERE k > 3",
                            "CREATE MATERIALIZED VIEW $_b TO $_sums_local AS SELECT s, sum(m * d) AS total FROM $_pass AS p GROUP BY s",
                            "CREATE MATERIALIZED VIEW $_c TO $_sums_local AS SELECT 'all' AS s, count() AS total FROM (SELECT * FROM $_local)",
                            "CREATE MATERIALIZED VIEW $_own_local ENGINE = MergeTree ORDER BY n AS SELECT n FROM $_local",
                            "CREATE MATERIALIZED VIEW $_d TO $_sums_local AS SELECT 'own' AS s, count() AS total FROM $_own_local")
                    .forEach(sql -> cluster.everywhere(sql.replace("$", table.toString())));
        }
        Loader loader = receivers.loader(pair.loaded()).route(route).id("once");
        loader.load(ROWS);
        assertThat(loader.load(ROWS).repeated()).isTrue();
        cluster.entry().execute("INSERT INTO " + pair.inserted() + " " + ROWS);
        pair.checkContent();
        for (ClickHouse node : cluster.nodes()) {
            for (String sql : List.of(
                    "SELECT s, sum(total) FROM $_sums_local GROUP BY s ORDER BY s",
                    "SELECT count(), sum(n) FROM $_own_local")) {
                assertThat(node.query(sql.replace("$", pair.loaded().toString())))
                        .isEqualTo(node.query(sql.replace("$", pair.inserted().toString())));
            }
        }
    }

    @Test
    void aViewThatFailsOrCannotBeExactChangesNothing() {
        TableName table = pair("", "MergeTree ORDER BY k").loaded();
        cluster.nodes()
                .get(1)
                .execute(
                        "CREATE MATERIALIZED VIEW %s_v ENGINE = MergeTree ORDER BY x AS SELECT throwIf(k = 1, 'bad view') AS x FROM %1$s_local"
                                .formatted(table));
        assertThatThrownBy(() -> receivers.loader(table).route(route).load(ROWS))
                .hasMessageContaining("bad view")
                .hasMessageContaining("nothing was loaded");
        cluster.entry()
                .execute("CREATE MATERIALIZED VIEW %s_w ENGINE = Memory AS SELECT k FROM %1$s_local".formatted(table));
        assertThatThrownBy(() -> receivers.loader(table).route(route).load(ROWS))
                .hasMessageContaining("cannot be added exactly once");
        assertThat(cluster.entry().value("SELECT count() FROM " + table)).isEqualTo("0");
        assertThat(cluster.leftovers(table.database())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"weighted", "mirrored"})
    void rowsGoWhereADistributedInsertWithItsOwnColumnsPutsThem(String name) {
        SameTable pair = pair(", d UInt8 DEFAULT 1, e UInt8 DEFAULT d + 1", "MergeTree ORDER BY k");
        for (TableName table : List.of(pair.loaded(), pair.inserted())) {
            cluster.entry()
                    .execute(
                            "CREATE OR REPLACE TABLE %s (k Int32, n UInt64, s String, d UInt8 DEFAULT 5) ENGINE = Distributed(%s, %s, %s_local, sipHash64(s, n))"
                                    .formatted(table, name, table.database(), table.table()));
        }
        assertThat(receivers
                        .loader(pair.loaded())
                        .route(route)
                        .load(ROWS)
                        .outcome()
                        .decision()
                        .rows())
                .isEqualTo(3000);
        cluster.entry().execute("INSERT INTO " + pair.inserted() + " (k, n, s) " + ROWS);
        pair.checkContent();
    }

    @Test
    void theLaterOfTwoRowsOrLoadsWinsInAReplacingTable() {
        TableName table =
                pair("", "ReplacingMergeTree PARTITION BY k % 60 ORDER BY k").loaded();
        for (int offset : new int[] {100_000, 0}) {
            String rows = "SELECT toInt32(number % 120) AS k, number + " + offset
                    + " AS n FROM numbers(12000) SETTINGS max_block_size = 500";
            receivers.load(table, rows, route, 1 << 16);
            assertThat(cluster.entry().value("SELECT (count(), min(n)) FROM " + table + " FINAL"))
                    .isEqualTo("(120," + (11_880 + offset) + ")");
        }
    }

    @Test
    void manyPartitionsOrManyTasksStillGiveFewParts() {
        assumeTrue(Effort.FULL || route == Route.PARTS);
        TableName spread = pair("", "MergeTree PARTITION BY n % 61 ORDER BY k").loaded();
        String rows = "SELECT toInt32(0) AS k, number AS n FROM numbers(150000) SETTINGS max_block_size = 1000";
        assertThat(receivers
                        .loader(spread)
                        .route(route)
                        .buffer(1 << 19)
                        .load(rows)
                        .outcome()
                        .decision()
                        .parts())
                .isEqualTo(61);
        TableName table = pair("", "MergeTree ORDER BY k").loaded();
        cluster.everywhere("SYSTEM STOP MERGES " + table + "_local");
        receivers
                .loader(table)
                .route(route)
                .load(Collections.nCopies(40, "SELECT 0 AS k").toArray(String[]::new));
        assertThat(cluster.entry().value("SELECT (uniqExact(_part), count()) FROM " + table))
                .isEqualTo("(1,40)");
    }

    @Test
    void theDocumentedGrantsAreEnough() {
        cluster.everywhere("CREATE DATABASE IF NOT EXISTS granted");
        TableName table = cluster.create(
                "granted",
                route.label(),
                "(k Int32, n UInt64, s String, INDEX i s TYPE set(5)) ENGINE = SummingMergeTree(n) ORDER BY k",
                "k");
        cluster.everywhere("CREATE MATERIALIZED VIEW %s_v ENGINE = MergeTree ORDER BY k AS SELECT k FROM %1$s_local"
                .formatted(table));
        for (Mode mode : List.of(Mode.APPEND, Mode.OVERWRITE_REPLACING_VIEW_ROWS)) {
            receivers
                    .loader(table)
                    .through(new ClickHouse(cluster.entry().url(), new Credentials("least", "p")))
                    .route(route)
                    .mode(mode)
                    .load(ROWS);
            assertThat(cluster.entry().value("SELECT count() FROM " + table)).isEqualTo("700");
        }
    }

    private static SameTable pair(String columns, String engine) {
        return SameTable.create(
                cluster, "(k Int32, n UInt64, s String" + columns + ") ENGINE = " + engine, "k", List.of());
    }
}
