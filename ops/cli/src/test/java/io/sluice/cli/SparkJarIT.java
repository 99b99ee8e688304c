package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.bridge.ShardStatus;
import io.sluice.cli.local.LocalSpark;
import io.sluice.cli.local.Services;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.RandomTable;
import io.sluice.core.fixture.SameTable;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shaded jar's job and sink, on each major version of Spark. */
@ParameterizedClass
@ValueSource(strings = {"spark3", "spark4"})
class SparkJarIT {
    private static final String PLAIN = "(id Int32, ts DateTime, tag String) ENGINE = MergeTree ORDER BY id";

    @TempDir
    static Path scratch;

    private static Cluster cluster;
    private static Shell spark;

    @Parameter
    String runtime;

    @TempDir
    Path files;

    @BeforeParameterizedClassInvocation
    static void start(String runtime) throws IOException {
        cluster = new Cluster(2);
        Services.start(cluster.sandbox());
        spark = new Shell(runtime, cluster.entry(), scratch);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        spark.close();
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource({"parquet, Parquet", "orc, ORC", "csv, CSVWithNames", "jsonl, JSONEachRow"})
    void randomFilesLoadAsTheirRowsWouldBeInserted(String extension, String format) {
        boolean columnar = extension.equals("parquet") || extension.equals("orc");
        for (long seed = 0; seed < Long.getLong("seeds", 4); seed++) {
            // The engine writes the types left out as raw bytes, which no Spark type stands for.
            RandomTable table = RandomTable.of(
                    100 * seed + extension.length() + runtime.hashCode(),
                    type -> !columnar
                            || !type.matches("Int128|UInt256|UUID"
                                    + (format.equals("ORC") ? "|UInt.*|Date.*|Enum.*|.*`.*" : "")));
            SameTable pair = SameTable.create(cluster, table.definition(), table.shardingKey(), table.keyColumns());
            Path file = export(seed + "." + extension, "SELECT * FROM (" + table.rows() + ")", format);
            Exit outcome = spark.load(pair.loaded(), file);
            assertThat(outcome.status())
                    .as(outcome.output() + table.definition())
                    .isZero();
            cluster.entry().execute("INSERT INTO " + pair.inserted() + " " + table.rows());
            pair.check();
        }
    }

    @Test
    void theSinkMatchesColumnsByNameAndKeepsInstantsAndNestedValues() {
        SameTable pair = SameTable.create(
                cluster,
                "(id Int32, ts DateTime, tag LowCardinality(String), day Date, price Nullable(Decimal(18, 2)), list Array(Nullable(UInt8)),"
                        + " props Map(String, Array(String))) ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (tag, id)",
                "cityHash64(id)",
                List.of("tag", "id"));
        spark.append(pair.loaded(), """
                SELECT string(id % 5) AS TAG, id, timestamp_seconds(1772800000 + id * 3) AS ts, date_add(date'1970-01-01', int(id)) AS day,
                    if(id % 3 = 0, NULL, cast(id / 4 AS decimal(9, 2))) AS price, if(id % 2 = 0, array(), array(id % 200, NULL)) AS list,
                    map('k', array(string(id))) AS props
                FROM range(0, 60000, 1, 3)""").succeeded();
        cluster.entry().execute("INSERT INTO " + pair.inserted() + """
                 SELECT number AS id, 1772800000 + id * 3, toString(id % 5), toDate('1970-01-01') + id,
                    if(id % 3 = 0, NULL, toDecimal64(id, 2) / 4), if(id % 2 = 0, [], [id % 200, NULL]), map('k', [toString(id)])
                FROM numbers(60000)""");
        pair.check();
    }

    @Test
    void aTaskThatFailsAfterUploadingAddsNothingTwice() {
        TableName table = plainTable();
        spark.append(table, "SELECT fail_once_at(id, 299999L) AS id FROM range(0, 600000, 1, 2)")
                .succeeded();
        assertThat(cluster.entry().value("SELECT (count(), uniqExact(id)) FROM " + table))
                .isEqualTo("(600000,600000)");
        assertNothingStaged(table);
    }

    @Test
    void aValueThatDoesNotFitNamesItsFileAndColumnAndNothingIsLoaded() {
        TableName table = plainTable();
        export("good.parquet", "SELECT number AS id FROM numbers(300000)", "Parquet");
        export("bad.parquet", "SELECT 3000000000 AS id", "Parquet");
        assertThat(spark.load(table, files).failed())
                .contains("bad.parquet: column id: 3000000000 does not fit Int32; nothing was loaded");
        assertThat(spark.append(table, "SELECT 1 AS id, 2 AS other").failed())
                .contains("the input has the column 'other'");
        assertThat(cluster.entry().value("SELECT count() FROM " + table)).isEqualTo("0");
        assertNothingStaged(table);
    }

    @Test
    void sparksOwnFilesLoadWithTheirPartitionDirectories() {
        for (String format : List.of("parquet", "orc")) {
            TableName table = plainTable();
            Path directory = files.resolve(format);
            spark.run(
                            "sql",
                            "CREATE TABLE own_%s USING %1$s PARTITIONED BY (tag) LOCATION '%s' AS"
                                            .formatted(format, directory)
                                    + " SELECT id, timestamp_seconds(id * 100000) AS ts, concat('0', id % 2) AS tag FROM range(1000)")
                    .succeeded();
            spark.load(table, directory).succeeded();
            assertThat(cluster.entry()
                            .value(
                                    "SELECT countIf(toUInt32(ts) = id * 100000 AND tag = concat('0', toString(id % 2))) FROM "
                                            + table))
                    .isEqualTo("1000");
        }
    }

    @Test
    void ottoSessionsGiveTheirKnownFunnel() {
        Path log = shared("otto-sessions.jsonl");
        TableName table = cluster.create(
                cluster.newDatabase(),
                "otto",
                "(session UInt64, aid UInt64, ts DateTime, type LowCardinality(String)) ENGINE = MergeTree ORDER BY (session, ts)",
                "session");
        spark.append(
                        table,
                        "SELECT session, e.aid, timestamp_millis(e.ts) AS ts, e.type FROM json.`" + log
                                + "` LATERAL VIEW explode(events) AS e")
                .succeeded();
        assertThat(funnel(Dataset.of(table, "session", "ts", "type", List.of()), 86_400, "clicks", "carts", "orders"))
                .containsExactly(862L, 20L, 7L, 2L);
    }

    @Test
    void sepsisCasesGiveTheirKnownFunnel() {
        Path log = shared("sepsis.csv");
        TableName table = cluster.create(
                cluster.newDatabase(),
                "sepsis",
                "(patient String, activity LowCardinality(String), ts DateTime('UTC')) ENGINE = MergeTree ORDER BY (patient, ts)",
                "cityHash64(patient)");
        spark.run("sql", "CREATE TEMPORARY VIEW sepsis USING csv OPTIONS (path '" + log + "', header true, sep ';')")
                .succeeded();
        spark.append(table, "SELECT `Case ID` AS patient, Activity, `Complete Timestamp` AS ts FROM sepsis")
                .succeeded();
        assertThat(funnel(
                        Dataset.of(table, "patient", "ts", "activity", List.of()),
                        3600,
                        "ER Registration",
                        "ER Triage",
                        "ER Sepsis Triage",
                        "IV Antibiotics"))
                .containsExactly(15_214L, 1050L, 1041L, 960L, 267L);
    }

    /** The table's rows, and then the users at each step. */
    private static List<Long> funnel(Dataset dataset, long window, String... events) {
        long rows = new Datasets(cluster.entry())
                .add(dataset).stream().mapToLong(ShardStatus::rows).sum();
        List<String> steps = Stream.of(events)
                .map(event -> dataset.eventColumn() + " = " + Sql.literal(event))
                .toList();
        String sql = "SELECT users FROM %s(steps = %s, window_seconds = %d)"
                .formatted(dataset.funnelView(), Sql.literals(steps), window);
        return Stream.concat(
                        Stream.of(rows), cluster.entry().query(sql).stream().map(row -> row.number(0)))
                .toList();
    }

    private static Path shared(String name) {
        Path file = LocalSpark.built("../shared/data/" + name);
        assumeTrue(Files.exists(file), "the real logs are not part of the repository");
        return file;
    }

    private static TableName plainTable() {
        return cluster.create(cluster.newDatabase(), "t", PLAIN, "id");
    }

    private static void assertNothingStaged(TableName table) {
        assertThat(cluster.nodes())
                .allSatisfy(node -> assertThat(node.query("SELECT name FROM system.detached_parts WHERE database = "
                                + Sql.literal(table.database())))
                        .isEmpty());
    }

    private Path export(String name, String query, String format) {
        cluster.entry()
                .with("date_time_output_format", "iso")
                .with("output_format_json_quote_denormals", 1)
                .with("output_format_parquet_row_group_size", 9000)
                .read(query, format, in -> Files.copy(in, files.resolve(name)));
        return files.resolve(name);
    }
}
