package io.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.bridge.ShardStatus;
import io.sluice.cli.local.Home;
import io.sluice.cli.local.Services;
import io.sluice.cli.workload.Shape;
import io.sluice.cli.workload.Workload;
import io.sluice.command.FileFormat;
import io.sluice.core.Io;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Effort;
import io.sluice.core.fixture.RandomTable;
import io.sluice.core.fixture.SameTable;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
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
        spark = new Shell(
                runtime,
                cluster.entry(),
                scratch,
                List.of(
                        "-Dspark.sql.catalog.ch=io.sluice.spark.sink.SluiceCatalog",
                        "-Dspark.sql.catalog.ch.password=" + cluster.sandbox().password(),
                        "-Dspark.eventLog.enabled=true",
                        "-Dspark.eventLog.compress=false",
                        "-Dspark.eventLog.dir=" + Files.createDirectories(scratch.resolve("events"))));
    }

    /** The older Spark differs in the sink's interfaces, so those tests always run on it. */
    @BeforeEach
    void choose(TestInfo test) {
        assumeTrue(Effort.FULL
                || runtime.equals("spark4")
                || test.getTestMethod().orElseThrow().getName().matches("(?i).*(sink|stream|sql).*"));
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
        for (long seed = 0; seed < Effort.seeds(1, 3); seed++) {
            // The engine writes the types left out as raw bytes, which no Spark type stands for.
            RandomTable table = RandomTable.of(
                    100 * seed + extension.length() + runtime.hashCode(),
                    type -> !columnar
                            || !type.matches("Int128|UInt256|UUID|IPv."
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
        spark.load(table, "--rename=Case ID=patient", "--rename=Complete Timestamp=ts", "--skip-unknown", log)
                .succeeded();
        assertThat(spark.load(table, "--rename=Case=patient", "--skip-unknown", log)
                        .failed())
                .contains("no column 'Case' to rename");
        assertThat(funnel(
                        Dataset.of(table, "patient", "ts", "activity", List.of()),
                        3600,
                        "ER Registration",
                        "ER Triage",
                        "ER Sepsis Triage",
                        "IV Antibiotics"))
                .containsExactly(15_214L, 1050L, 1041L, 960L, 267L);
    }

    @ParameterizedTest
    @EnumSource(value = Shape.class, mode = EnumSource.Mode.EXCLUDE, names = "EVENTS")
    void eachShapeLoadsAsItWouldBeInserted(Shape shape) throws IOException {
        assumeTrue(Effort.FULL || shape.compareTo(Shape.WEB_SESSIONS) <= 0);
        assumeTrue(runtime.equals("spark4") || shape == Shape.LEDGER);
        Workload loaded = new Workload(cluster.sandbox(), "loaded", shape, 12_000, 1);
        Workload inserted = new Workload(cluster.sandbox(), "inserted", shape, 12_000, 1);
        List.of(loaded, inserted).forEach(Workload::createTable);
        cluster.everywhere("SYSTEM STOP MERGES " + loaded.localTable());
        loaded.write(files, FileFormat.PARQUET);
        assertThat(spark.load(loaded.table(), files).succeeded())
                .contains(shape == Shape.DOCUMENTS ? "route    insert, because" : "route    parts");
        inserted.insert(files, FileFormat.PARQUET);
        assertThat(loaded.content()).isEqualTo(inserted.content());
        Map<String, String> plans = switch (shape) {
            case PRODUCT_EVENTS -> Map.of("SELECT id FROM $ WHERE browser = 'Lynx'", "Name: by_browser [^/]*Parts: 0/");
            case WEB_SESSIONS ->
                Map.of(
                        "SELECT country, sum(sign) FROM $ GROUP BY site, country SETTINGS force_optimize_projection = 1",
                        "ReadFromMergeTree \\(per_country\\)");
            case SPANS ->
                Map.of(
                        "SELECT at FROM $ WHERE has(mapKeys(attributes), 'none')",
                        "Name: by_key [^/]*Parts: 0/",
                        "SELECT at FROM $ WHERE hasToken(lower(message), 'none')",
                        "Name: by_word [^/]*Parts: 0/");
            default -> Map.of();
        };
        plans.forEach((sql, used) -> assertThat(String.join(
                        " ",
                        cluster.entry()
                                .values("EXPLAIN indexes = 1 "
                                        + sql.replace("$", loaded.localTable().toString()))))
                .containsPattern(used));
        assertNothingStaged(loaded.table());
    }

    @Test
    void csvFilesAsPeopleSaveThemGiveTheCleanFilesRows() throws IOException {
        TableName table = plainTable();
        List<String> forms = List.of(
                "id,ts,tag\n1,2026-03-14 09:15:00,a b\n",
                "\uFEFFExport of March\r\n\r\nID;TS;Tag;\r\n;;;\r\n1;14.03.2026 09:15;a b;\r\n",
                "id, ts, tag\n   \n1, 2026-03-14T09:15:00, a b\n",
                "tag\tid\tts\n\"a b\"\t1.0\tMar 14, 2026 9:15 AM");
        for (int i = 0; i < forms.size(); i++) {
            Files.writeString(files.resolve(i + ".csv"), forms.get(i));
        }
        spark.load(table, files).succeeded();
        assertThat(cluster.entry().values("SELECT (id, ts, tag) FROM " + table))
                .hasSize(forms.size())
                .containsOnly("(1,'2026-03-14 09:15:00','a b')");
    }

    @Test
    void aNullOrAMissingValueTakesTheDefaultOrElseIsAnError() throws IOException {
        TableName table = cluster.create(
                cluster.newDatabase(),
                "t",
                "(id Int32, n Int32 DEFAULT id * 2, m Nullable(Int32) DEFAULT 7, twice Int32 MATERIALIZED n) ENGINE = MergeTree ORDER BY id",
                "id");
        Files.writeString(files.resolve("a.csv"), "id,n,m\n1,,\n2,5,\\N\n");
        Files.writeString(files.resolve("b.jsonl"), "{\"id\": 3, \"n\": null, \"m\": null}\n{\"id\": 4, \"m\": 1}\n");
        spark.load(table, files).succeeded();
        spark.append(table, "SELECT 5 AS id, int(NULL) AS n").succeeded();
        assertThat(spark.append(table, "SELECT int(NULL) AS id").failed()).contains("column id: a value is NULL");
        assertThat(spark.append(table, "SELECT 1 AS twice").failed()).contains("computes itself (MATERIALIZED)");
        assertThat(cluster.entry().values("SELECT (id, twice, m) FROM " + table + " ORDER BY id"))
                .containsExactly("(1,2,7)", "(2,5,NULL)", "(3,6,NULL)", "(4,8,1)", "(5,10,7)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        a.csv   | id,tag;1,a;2;3,c           | a.csv: line 3: the row has 1 fields
        a.csv   | id,tag;1,a,b               | a.csv: line 2: the row has 3 fields
        a.csv   | id,tag;1,"a;2,b;3,c        | a.csv: near line 2
        a.csv   | id,ts;x,0                  | a.csv: line 2: column id: 'x' is not a number
        a.csv   | id,ts;1,01/02/2026         | '01/02/2026' is ambiguous
        a.csv   | 1,a;2,b                    | found no header
        a.jsonl | {"id": 1};{"id": 2         | a.jsonl: line 2
        a.jsonl | {"id": 1};{"id": 1, "x": 2} | line 2: the input has the column 'x'
        """)
    void aMalformedRowIsAnErrorWithItsPlace(String name, String lines, String message) throws IOException {
        assumeTrue(runtime.equals("spark4"));
        assertThat(spark.load(plainTable(), Files.writeString(files.resolve(name), lines.replace(';', '\n')))
                        .failed())
                .contains(message, "nothing was loaded");
    }

    @Test
    void manySmallFilesOverThirtyDaysGiveFewParts() throws IOException {
        for (int file = 0; file < 2000; file++) {
            int first = 30 * file;
            Files.write(
                    files.resolve(file + ".jsonl"),
                    IntStream.range(first, first + 30)
                            .mapToObj(id -> "{\"id\": %d, \"ts\": %d}".formatted(id, 1772366400 + id % 30 * 86400))
                            .toList());
        }
        TableName table = cluster.create(
                cluster.newDatabase(),
                "t",
                "(id Int32, ts DateTime) ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY id",
                "0");
        cluster.everywhere("SYSTEM STOP MERGES " + table + "_local");
        assertThat(spark.load(table, "--load-id=small", files).succeeded()).contains("60,000 rows", "parts    60 on");
        assertThat(spark.load(table, "--load-id=small", files).succeeded()).contains("nothing was added");
        assertThat(spark.load(table, "--load-id=small", files.resolve("0.jsonl"))
                        .failed())
                .contains("other input");
        spark.append(
                        table,
                        "SELECT id, timestamp_seconds(1772366400 + id % 30 * 86400) AS ts FROM range(0, 60000, 1, 2000)")
                .succeeded();
        assertThat(cluster.entry().value("SELECT (uniqExact(_part), count()) FROM " + table))
                .isEqualTo("(120,120000)");
    }

    @Test
    void sqlAppendsAndOverwritesOnlyPartitionsAndSparksRecordsShowRowsButNoPassword() throws IOException {
        TableName table = cluster.create(
                cluster.newDatabase(),
                "t",
                "(id Int32, tag String) ENGINE = MergeTree PARTITION BY tag ORDER BY id",
                "id");
        spark.run(
                        "sql",
                        "INSERT INTO ch." + table + " SELECT id, string(id % 2) AS tag FROM range(4321)",
                        "INSERT INTO ch." + table + " (tag, id) VALUES ('2', 1)")
                .succeeded();
        String overwrite = "INSERT OVERWRITE ch." + table + " SELECT 7 AS id, '1' AS tag";
        assertThat(spark.run("sql", overwrite).failed()).contains("overwrites only the partitions");
        spark.run(
                        "sql",
                        "SET spark.sql.catalog.replacing = io.sluice.spark.sink.SluiceCatalog",
                        "SET spark.sql.catalog.replacing.partitionOverwriteMode = dynamic",
                        overwrite.replace(" ch.", " replacing."))
                .succeeded();
        spark.run(
                        "write",
                        "SELECT 8 AS id, '2' AS tag",
                        "overwrite",
                        "table=" + table,
                        "partitionOverwriteMode=dynamic",
                        "password=" + cluster.sandbox().password())
                .succeeded();
        assertThat(cluster.entry()
                        .values("SELECT (tag, count(), max(id)) FROM " + table + " GROUP BY tag ORDER BY tag"))
                .containsExactly("('0',2161,4320)", "('1',1,7)", "('2',1,8)");
        spark.run("stop").succeeded();
        try (Stream<Path> logs = Files.walk(scratch.resolve("events"))) {
            String shown = logs.filter(Files::isRegularFile)
                    .map(log -> new String(Io.call(() -> Files.readAllBytes(log)), UTF_8))
                    .collect(joining());
            assertThat(shown.contains("\"Records Written\":2161")).isTrue();
            assertThat(shown.contains(cluster.sandbox().password())).isFalse();
        }
    }

    @Test
    void aStreamOfFilesLoadsOnceAcrossRestarts() throws IOException {
        TableName table = plainTable();
        Path source = Files.createDirectory(files.resolve("in"));
        Supplier<Exit> stream = () -> spark.run(
                "stream",
                "json",
                "id LONG",
                "id",
                "source.path=" + source,
                "source.maxFilesPerTrigger=1",
                "table=" + table,
                "checkpointLocation=" + files.resolve("state"));
        Files.writeString(source.resolve("1.json"), "{\"id\": 1}");
        Files.writeString(source.resolve("2.json"), "{\"id\": 2}");
        stream.get().succeeded();
        // As after a crash between the sink's commit and Spark's own.
        Files.delete(files.resolve("state/commits/1"));
        Files.deleteIfExists(files.resolve("state/commits/.1.crc"));
        Files.writeString(source.resolve("3.json"), "{\"id\": 3}");
        cluster.everywhere("ALTER TABLE " + table + "_local ADD CONSTRAINT low CHECK id < 3");
        assertThat(stream.get().failed()).contains("breaks the constraint low");
        cluster.everywhere("ALTER TABLE " + table + "_local DROP CONSTRAINT low");
        stream.get().succeeded();
        assertThat(cluster.entry().values("SELECT id FROM " + table + " ORDER BY id"))
                .containsExactly("1", "2", "3");
    }

    /** The first is read as column batches, and the second must not be. */
    @ParameterizedTest
    @CsvSource({"b;a, -4950", "b AS a;a AS b, 4950"})
    void aStreamOfParquetKeepsItsColumnsApart(String columns, String difference) {
        SameTable pair = SameTable.create(
                cluster, "(a Int64, b Int64) ENGINE = MergeTree ORDER BY a", "cityHash64(a)", List.of("a"));
        export("in.parquet", "SELECT toInt64(number) AS a, 2 * a AS b FROM numbers(100)", "Parquet");
        spark.run(
                        "stream",
                        "parquet",
                        "a LONG, b LONG",
                        columns,
                        "source.path=" + files + "/*.parquet",
                        "table=" + pair.loaded(),
                        "checkpointLocation=" + files.resolve("state"))
                .succeeded();
        assertThat(cluster.entry().value("SELECT sum(a - b) FROM " + pair.loaded()))
                .isEqualTo(difference);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parts", "insert"})
    void aStageDirectoryCarriesTheSameLoadAndIsLeftEmpty(String route) {
        TableName table = plainTable();
        spark.run(
                        "write",
                        "SELECT fail_once_at(id, 99999L) AS id FROM range(0, 200000, 1, 2)",
                        "append",
                        "table=" + table,
                        "route=" + route,
                        "stage-dir=" + files)
                .succeeded();
        assertThat(cluster.entry()
                        .value("SELECT (count(), uniqExact(id), countIf(id % 2 + 1 != _shard_num)) FROM " + table))
                .isEqualTo("(200000,200000,0)");
        assertThat(files).isEmptyDirectory();
        assertNothingStaged(table);
    }

    /** The table's rows, and then the users at each step. */
    private static List<Long> funnel(Dataset dataset, long window, String... events) {
        long rows = new Datasets(cluster.entry())
                .add(dataset).stream().mapToLong(ShardStatus::rows).sum();
        List<String> steps = Stream.of(events)
                .map(event -> dataset.eventColumn() + " = " + Sql.literal(event))
                .toList();
        String sql = "SELECT users FROM %s(steps = %s, window_seconds = %d)"
                .formatted(dataset.table() + "_funnel", Sql.literals(steps), window);
        return Stream.concat(
                        Stream.of(rows), cluster.entry().query(sql).stream().map(row -> row.number(0)))
                .toList();
    }

    private static Path shared(String name) {
        Path file = Home.built("../shared/data/" + name);
        assumeTrue(Files.exists(file), "the real logs are not part of the repository");
        return file;
    }

    private static TableName plainTable() {
        return cluster.create(cluster.newDatabase(), "t", PLAIN, "id");
    }

    private static void assertNothingStaged(TableName table) {
        assertThat(cluster.leftovers(table.database())).isEmpty();
    }

    private Path export(String name, String query, String format) {
        cluster.entry()
                .with("date_time_output_format", "iso")
                .with("output_format_json_quote_denormals", 1)
                .with("output_format_csv_serialize_tuple_into_separate_columns", 0)
                .with("output_format_parquet_row_group_size", 9000)
                .read(query, format, in -> Files.copy(in, files.resolve(name)));
        return files.resolve(name);
    }
}
