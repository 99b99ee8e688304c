package io.sluice.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import io.sluice.rebalance.pack.Packer;
import io.sluice.rebalance.plan.Goal;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.plan.PlanText;
import io.sluice.rebalance.run.Pace;
import io.sluice.rebalance.run.Rebalancer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What plans do to quiet tables, and what they refuse. */
class BalanceTest {
    private static final String KEY = "sipHash64(user)";
    private static Stage stage;

    @BeforeAll
    static void start() {
        stage = new Stage((_, node) -> """
                <storage_configuration><disks><cold><path>%s/cold/</path></cold></disks>
                <policies><tiered><volumes><hot><disk>default</disk></hot><cold><disk>cold</disk></cold></volumes></tiered></policies>
                </storage_configuration>""".formatted(node.directory()), false);
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @Test
    void twoHundredPartsOnThreeShardsSpreadOverFour(@TempDir Path directory) {
        TableName table = stage.create(Stage.EVENTS + Stage.UNMERGED, "rand()");
        IntStream.range(0, 20).forEach(i -> stage.insert(table, 1 + i % 3, i * 100_000, 5000 + 1000 * i, 10));
        String before = stage.content(table);
        List<String> definitions = stage.cluster.nodes().stream()
                .map(node -> node.value("SHOW CREATE " + table + "_local"))
                .toList();

        stage.plan(table).write(directory.resolve("plan.json"));
        Plan plan = Plan.read(directory.resolve("plan.json"));
        assertThat(stage.counts(table).getLast()).isZero();
        assertThat(plan.movedBytes()).isLessThanOrEqualTo((long) (1.05 * (double) plan.leastBytes()));
        assertThat(PlanText.of(plan, 0)).contains("########", "To move", "Time");
        Rebalancer.Result result = stage.rebalancer().apply(plan, Pace.DEFAULT);

        assertThat(result.gaps()).hasSameSizeAs(plan.moves());
        assertThat(stage.content(table)).isEqualTo(before);
        assertThat(cv(table)).isLessThanOrEqualTo(0.02);
        assertThat(stage.node(4).value("SELECT uniqExact(day) FROM " + table + "_local"))
                .isEqualTo("10");
        assertThat(stage.cluster.nodes().stream().map(node -> node.value("SHOW CREATE " + table + "_local")))
                .isEqualTo(definitions);
        stage.assertClean(table);
        assertThat(stage.rebalancer().apply(plan, Pace.DEFAULT).gaps())
                .as("the same plan again")
                .isEmpty();
    }

    @Test
    void aKeyedTableEndsWithEveryRowInPlaceAndSoDoItsCompanions() {
        TableName table = stage.create(Stage.EVENTS, KEY);
        String db = table.database();
        stage.cluster.create(db, "users", "(user UInt32, name String) ENGINE = MergeTree ORDER BY user", KEY);
        stage.cluster.create(db, "orders", "(id UInt64) ENGINE = MergeTree ORDER BY id", "id");
        for (String column : List.of("user", "day")) {
            stage.cluster.everywhere(
                    "CREATE TABLE %s.by_%s (%2$s UInt32, n UInt64) ENGINE = SummingMergeTree ORDER BY %2$s"
                            .formatted(db, column));
            stage.cluster.everywhere(
                    "CREATE MATERIALIZED VIEW %s.to_%s TO %1$s.by_%2$s AS SELECT %2$s, count() AS n FROM %3$s_local GROUP BY %2$s"
                            .formatted(db, column, table));
        }
        stage.cluster.everywhere(
                "CREATE MATERIALIZED VIEW %s.own ENGINE = MergeTree ORDER BY user AS SELECT user FROM %s_local"
                        .formatted(db, table));
        IntStream.range(0, 2).forEach(i -> stage.insertAsThree(table, KEY, Stage.rows(i * 10_000, 10_000, 2)));
        stage.insertAsThree(new TableName(db, "users"), KEY, "SELECT number, toString(number) FROM numbers(997)");
        stage.node(1).execute("INSERT INTO " + table + " " + Stage.rows(50_000, 1000, 2));
        String before = stage.content(table);

        Plan plan = stage.plan(table);
        assertThat(PlanText.of(plan, 0))
                .contains(
                        "users_local is sharded like",
                        "is fed by a view",
                        "has no key to move by",
                        "a TO table",
                        db + ".orders",
                        "optimize_skip_unused_shards");
        stage.rebalancer().apply(plan, Pace.DEFAULT);

        assertThat(stage.content(table)).isEqualTo(before);
        for (int shard = 1; shard <= 4; shard++) {
            assertThat(stage.node(shard).values("SELECT DISTINCT " + KEY + " % 4 + 1 FROM " + table + "_local"))
                    .containsExactly("" + shard);
            assertThat(stage.content(
                            "remote('127.0.0.1:%d', view(SELECT user, count() FROM %s_local JOIN %s.users_local USING user GROUP BY user), 'sluice', '%s')"
                                    .formatted(
                                            stage.cluster.sandbox().node(shard).tcpPort(),
                                            table,
                                            db,
                                            stage.cluster.sandbox().password())))
                    .isEqualTo(stage.node(shard)
                            .value(
                                    "SELECT (count(), sum(sipHash64(formatRow('TSV', *)))) FROM (SELECT user, sum(n) FROM "
                                            + db + ".by_user GROUP BY 1)"));
        }
        assertThat(stage.node(1)
                        .value("SELECT count() FROM " + table
                                + " WHERE user IN (1, 2, 3) SETTINGS optimize_skip_unused_shards = 1"))
                .isEqualTo(stage.node(1).value("SELECT count() FROM " + table + " WHERE user IN (1, 2, 3)"));
        assertThat(stage.node(1).value("SELECT sum(n) FROM cluster(sandbox, " + db + ".by_day)"))
                .as("views do not fire again")
                .isEqualTo("21000");
        assertThat(stage.plan(table).moves()).isEmpty();
        stage.assertClean(table);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rand()", KEY})
    void indexesProjectionsStoredValuesAndDeletedRowsTravelWithTheirParts(String key) {
        TableName table = stage.create(
                """
                (id UInt64, user UInt32, day UInt8, v Int32, s String, made UInt32 MATERIALIZED rand(), at DateTime DEFAULT now(), j JSON DEFAULT '{"a":1}',
                    INDEX i s TYPE bloom_filter, PROJECTION `by-day` (SELECT day, count() GROUP BY day))
                ENGINE = MergeTree PARTITION BY day ORDER BY id TTL at + INTERVAL 1 YEAR""" + Stage.UNMERGED
                        + ", min_bytes_for_wide_part = 0, lightweight_mutation_projection_mode = 'rebuild', storage_policy = 'tiered'",
                key);
        stage.node(1).execute("INSERT INTO " + table + "_local (id, user, day, v, s) " + Stage.rows(0, 4000, 4));
        stage.node(1).execute("ALTER TABLE " + table + "_local MOVE PARTITION 1 TO DISK 'cold'");
        stage.node(1).execute("ALTER TABLE " + table + "_local MOVE PARTITION 2 TO DISK 'cold'");
        stage.node(1).execute("DELETE FROM " + table + "_local WHERE id % 7 = 0");
        String rows = "(SELECT *, made FROM " + table + ")";
        String before = stage.content(rows);

        stage.rebalance(table);

        assertThat(stage.content(rows)).isEqualTo(before);
        assertThat(stage.counts(table)).allMatch(count -> count > 0);
        for (ClickHouse node : stage.cluster.nodes()) {
            assertThat(node.value("CHECK TABLE " + table + "_local SETTINGS check_query_single_value_result = 1"))
                    .isEqualTo("1");
            assertThat(node.values(
                            "SELECT DISTINCT projections = ['by-day'] AND secondary_indices_compressed_bytes > 0 AND delete_ttl_info_max > now()"
                                    + " AND (disk_name = 'cold') = (partition IN ('1', '2')) FROM system.parts WHERE active AND rows > 0 AND database = '"
                                    + table.database() + "'"))
                    .containsExactly("1");
        }
        stage.assertClean(table);
    }

    @Test
    void aLightweightUpdateAfterTheMoveFindsOnlyItsOwnRows() {
        TableName table = stage.create(
                Stage.EVENTS + Stage.UNMERGED + ", enable_block_number_column = 1, enable_block_offset_column = 1",
                KEY);
        for (int shard = 1; shard <= 3; shard++) {
            stage.insert(table, shard, shard * 1000, 500, 1);
            stage.node(shard).execute("OPTIMIZE TABLE " + table + "_local FINAL");
        }
        stage.rebalance(table);
        assertThat(stage.node(4)
                        .value("SELECT count() = uniqExact(_block_number, _block_offset) FROM " + table + "_local"))
                .isEqualTo("1");
    }

    static Stream<Arguments> foldingTables() {
        String plain = "v Int8, w UInt64";
        return Stage.cases(
                2,
                List.of(
                        Arguments.of(plain, "ReplacingMergeTree", "round, round"),
                        Arguments.of(plain, "CollapsingMergeTree(v)", "if(round = 1, -1, 1), round"),
                        Arguments.of(plain, "ReplacingMergeTree(w)", "round, number % 2"),
                        Arguments.of(
                                plain, "VersionedCollapsingMergeTree(v, w)", "if(round = 1, -1, 1), intDiv(round, 2)"),
                        Arguments.of(plain, "SummingMergeTree", "1, number"),
                        Arguments.of("w SimpleAggregateFunction(anyLast, UInt64)", "AggregatingMergeTree", "round")));
    }

    @ParameterizedTest
    @MethodSource("foldingTables")
    void finalAnswersTheSameAfterwards(String columns, String engine, String values) {
        TableName table = stage.create(
                "(user UInt32, " + columns + ") ENGINE = " + engine + " ORDER BY user" + Stage.UNMERGED, KEY);
        for (int round = 0; round < 3; round++) {
            stage.insertAsThree(
                    table,
                    KEY,
                    "WITH %d AS round SELECT number, %s FROM numbers(%d)".formatted(round, values, 300 - 50 * round));
        }
        String before = stage.content(table + " FINAL");

        stage.rebalance(table);

        assertThat(stage.content(table + " FINAL")).isEqualTo(before);
        assertThat(stage.plan(table).moves()).isEmpty();
        stage.assertClean(table);
    }

    @Test
    void rowsWhoseOrderOfArrivalDecidesAreNotBroughtTogether() {
        for (String engine : Stage.cases(
                        1, List.of("ReplacingMergeTree(w)", "ReplacingMergeTree", "CollapsingMergeTree(v)"))
                .toList()) {
            TableName table = stage.create(
                    "(user UInt32, v Int8, w UInt64, s String) ENGINE = " + engine + " ORDER BY user", KEY);
            stage.insertAsThree(table, KEY, "SELECT number, 1, 1, 'old' FROM numbers(100)");
            Plan early = stage.plan(table);
            stage.node(1).execute("INSERT INTO " + table + " SELECT number, 1, 1, 'new' FROM numbers(100)");
            String before = stage.content(table + " FINAL");

            assertThatThrownBy(() -> stage.plan(table)).hasMessageContaining("Which arrived last decides");
            assertThatThrownBy(() -> stage.rebalancer().apply(early, Pace.DEFAULT))
                    .hasMessageContaining("FINAL would change");
            stage.rollback(table);
            assertThat(stage.content(table + " FINAL")).isEqualTo(before);
            stage.assertClean(table);
        }
    }

    @Test
    void newerVersionsOnTheNewShardWin() {
        TableName table = stage.create("(user UInt32, w UInt64) ENGINE = ReplacingMergeTree(w) ORDER BY user", KEY);
        stage.insertAsThree(table, KEY, "SELECT number, 1 FROM numbers(100)");
        stage.node(1).execute("INSERT INTO " + table + " SELECT number, 2 FROM numbers(100)");
        stage.rebalance(table);
        assertThat(stage.content(table + " FINAL")).isEqualTo(stage.content("(SELECT number, 2 FROM numbers(100))"));
    }

    @Test
    void aFoldingTableWhoseRowsWouldBePartedIsRefused() {
        String definition = "(id UInt64, user UInt32) ENGINE = ReplacingMergeTree ORDER BY id" + Stage.UNMERGED;
        for (String key : List.of("rand()", KEY)) {
            TableName table = stage.create(definition, key);
            IntStream.range(0, 8)
                    .forEach(i -> stage.node(1)
                            .execute("INSERT INTO " + table + "_local SELECT number, " + i + " FROM numbers(100)"));
            assertThatThrownBy(() -> stage.plan(table))
                    .hasMessageContaining("FINAL")
                    .hasMessageContaining("--accept-final-changes");
        }
    }

    @Test
    void aDatabaseIsEvenedOutByWeightAndAShardIsDrained() {
        String db = stage.cluster.newDatabase();
        for (String name : List.of("a", "b")) {
            stage.cluster.everywhere("CREATE TABLE %s.%s_local %s".formatted(db, name, Stage.EVENTS + Stage.UNMERGED));
            stage.cluster.everywhere(
                    "CREATE TABLE %1$s.%2$s AS %1$s.%2$s_local ENGINE = Distributed(weighted, %1$s, %2$s_local, %3$s)"
                            .formatted(db, name, name.equals("a") ? "rand()" : KEY));
            stage.insert(new TableName(db, name), 3, 0, 6000, name.equals("a") ? 12 : 1);
        }
        stage.rebalancer()
                .apply(
                        stage.plan(
                                new Goal(List.of(), db, false, 0.05, List.of(3), List.of(Packer.GREEDY), 0, 0, false)),
                        Pace.DEFAULT);

        assertThat(stage.counts(new TableName(db, "a"))).containsExactly(1000L, 2000L, 0L, 3000L);
        List<Long> keyed = stage.counts(new TableName(db, "b"));
        stage.cluster.everywhere("TRUNCATE " + db + ".b_local");
        stage.node(1).execute("INSERT INTO " + db + ".b " + Stage.rows(0, 6000, 1));
        assertThat(keyed).isEqualTo(stage.counts(new TableName(db, "b")));
    }

    @Test
    void youngPartsStay() {
        TableName table = stage.skewed();
        Plan plan = stage.plan(
                new Goal(List.of(table.sql()), "", false, 0.02, List.of(), List.of(Packer.values()), 3600, 0, false));
        assertThat(plan.moves()).isEmpty();
        assertThat(plan.notes()).anyMatch(note -> note.contains("--min-age"));
    }

    @Test
    void anotherSchemaOrTooLittleDiskIsRefusedBeforeAnythingMoves() {
        TableName table = stage.skewed();
        Plan plan = stage.plan(table);
        Goal cramped = new Goal(
                List.of(table.sql()), "", false, 0.02, List.of(), List.of(Packer.values()), 0, Long.MAX_VALUE, false);
        assertThat(stage.plan(cramped).moves()).isEmpty();
        assertThat(stage.plan(cramped).notes()).anyMatch(note -> note.contains("too little disk"));
        Plan filledSince = Json.read(
                Json.write(plan).replace("\"keepFreeBytes\":0", "\"keepFreeBytes\":" + Long.MAX_VALUE), Plan.class);
        assertThatThrownBy(() -> stage.rebalancer().apply(filledSince, Pace.DEFAULT))
                .hasMessageContaining("too little disk")
                .hasMessageContaining("nothing was moved");

        stage.node(4).execute("ALTER TABLE " + table + "_local MODIFY COLUMN v Int64");
        assertThatThrownBy(() -> stage.plan(table)).hasMessageContaining("another schema");
        assertThatThrownBy(() -> stage.rebalancer().apply(plan, Pace.DEFAULT))
                .hasMessageContaining("another schema")
                .hasMessageContaining("nothing was moved");
        assertThat(stage.counts(table)).containsExactly(4000L, 0L, 0L, 0L);
    }

    @Test
    void aPlanCannotMoveWholePartsOfATableThatHasAKey() {
        TableName table = stage.skewed();
        Plan plan = stage.plan(table);
        stage.cluster.everywhere("CREATE TABLE %1$s_keyed AS %1$s ENGINE = Distributed(sandbox, %2$s, t_local, user)"
                .formatted(table, table.database()));
        assertThatThrownBy(() -> stage.rebalancer().apply(plan, Pace.DEFAULT)).hasMessageContaining("plan again");
        assertThat(stage.plan(table).moves()).isNotEmpty().allMatch(step -> step.to() == Plan.Step.BY_KEY);
    }

    private static double cv(TableName table) {
        return Double.parseDouble(stage.node(1)
                .value(
                        "SELECT stddevPop(b) / avg(b) FROM cluster(sandbox, view(SELECT sum(bytes_on_disk) AS b FROM system.parts WHERE active AND database = '"
                                + table.database() + "'))"));
    }
}
