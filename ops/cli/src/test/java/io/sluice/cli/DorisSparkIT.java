package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.cli.local.Home;
import io.sluice.cli.standin.Transactions;
import io.sluice.core.Parallel;
import io.sluice.core.fixture.Effort;
import io.sluice.core.sql.TableName;
import io.sluice.doris.Doris;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jar, and Doris's official connector, against the stand-in. */
class DorisSparkIT {
    @TempDir
    Path scratch;

    private final DorisLoads loads = new DorisLoads();
    private final HeldTables tables = loads.tables;
    private final TableName table = tables.create("events", "", "id|bigint|No", "name|text|Yes");

    @AfterEach
    void stop() {
        loads.close();
    }

    @Test
    void theOfficialConnectorAndSluiceLoadTheSameRowsOnSpark3() throws IOException {
        assumeTrue(Effort.FULL);
        Doris doris = loads.doris.doris();
        try (Shell spark = new Shell("spark3", doris, scratch, List.of(), Home.built("ops/bench-spark/target/lib/*"))) {
            spark.append(table, query(0, 3000)).succeeded();
            assertThat(tables.rows(table)).isEqualTo(rows(3000));
            // As published, its Arrow writer fails with a NoSuchMethodError before it sends anything.
            for (String format : List.of("csv", "json")) {
                TableName own = tables.create(format, "", "id|bigint|No", "name|text|Yes");
                spark.run(
                                "write",
                                query(0, 3000),
                                "append",
                                "format=doris",
                                "doris.fenodes=" + doris.frontend(),
                                "doris.table.identifier=" + own,
                                "doris.user=" + doris.account().user(),
                                "doris.password=" + doris.account().password(),
                                "doris.sink.enable-2pc=" + !format.equals("csv"),
                                "doris.sink.properties.format=" + format)
                        .succeeded();
                assertThat(loads.waiting()).isZero();
                while (loads.doris.transactions.count(Transactions.State.COMMITTED) > 0) {
                    Thread.onSpinWait();
                }
                assertThat(tables.rows(own)).as(format).isEqualTo(rows(3000));
            }
        }
    }

    @Test
    void filesStreamsAndSqlSurviveFaultsAndKilledDriversOnSpark4() throws IOException {
        Shell spark = shell();
        try {
            Path files = Files.createDirectories(scratch.resolve("files"));
            Files.writeString(files.resolve("a.csv"), "Export\n\nName;ID\nn0;0\nn1;1\n");
            Files.writeString(files.resolve("b.jsonl"), "{\"id\":2,\"name\":\"n2\"}\n");
            assertThat(spark.load(table, "--load-id=files", files).succeeded())
                    .contains("Loaded 3 rows", "2 transactions");
            assertThat(spark.load(table, "--load-id=files", files).succeeded()).contains("nothing was added");
            spark.run("sql", "INSERT INTO d.db.events SELECT 3 AS id, 'n3' AS name")
                    .succeeded();

            int count = 4;
            Path source = Files.createDirectories(scratch.resolve("source"));
            int rounds = Effort.seeds(2, 12);
            for (int seed = 0; seed < rounds; seed++, count += 100) {
                Object[] job = {
                    "write",
                    query(count, count + 100)
                            .replace("SELECT id", "SELECT fail_once_at(id, %dL) AS id".formatted(count + 70)),
                    "append",
                    "table=" + table,
                    "load-id=l" + seed,
                    "max-wait=5s"
                };
                if (seed % 2 == 1) {
                    Files.write(
                            source.resolve(seed + ".json"),
                            IntStream.range(count, count + 100)
                                    .mapToObj(id -> "{\"id\":%d,\"name\":\"n%1$d\"}".formatted(id))
                                    .toList());
                    job = new Object[] {
                        "stream",
                        "json",
                        "id LONG, name STRING",
                        "*",
                        "source.path=" + source,
                        "checkpointLocation=" + scratch.resolve("checkpoint"),
                        "table=" + table,
                        "max-wait=5s"
                    };
                }
                layTraps(new Random(seed), List.of("commit", "INSERT", "load").get(seed % 3), spark);
                assertThat(persist(spark, job).status()).isEqualTo(137);
                if (seed % 4 == 0) {
                    loads.doris.transactions.expire();
                }
                spark = shell();
                layTraps(new Random(~seed), "never", spark);
                persist(spark, job).succeeded();
                assertThat(tables.rows(table)).as("seed %d", seed).isEqualTo(rows(count + 100));
            }
        } finally {
            spark.close();
        }
    }

    /** A stall can outlast the load's short patience. It then fails, and is run again, once for each trap at most. */
    private static Exit persist(Shell spark, Object[] job) {
        Exit exit = spark.run(job);
        for (int reruns = 0; reruns < 3 && exit.status() == 1; reruns++) {
            exit = spark.run(job);
        }
        return exit;
    }

    /** Up to three calls or replies are lost or late, and the driver is killed once a call of this kind has had its effect. */
    private void layTraps(Random random, String fatal, Shell driver) {
        AtomicInteger faults = new AtomicInteger(3);
        loads.gate = (call, done) -> {
            if (done && call.startsWith(fatal)) {
                driver.close();
            }
            boolean strikes =
                    call.matches("load .*|commit|INSERT .*") && random.nextInt(4) == 0 && faults.getAndDecrement() > 0;
            Parallel.sleep(Duration.ofSeconds(strikes && random.nextInt(6) == 0 ? 6 : 0));
            return !strikes;
        };
    }

    private Shell shell() throws IOException {
        return new Shell(
                "spark4",
                loads.doris.doris(),
                scratch,
                List.of("-Dspark.sql.catalog.d=io.sluice.spark.sink.SluiceCatalog"));
    }

    private static String query(int from, int to) {
        return "SELECT id, concat('n', id) AS name FROM range(%d, %d, 1, 2)".formatted(from, to);
    }

    private static List<String> rows(int count) {
        return IntStream.range(0, count).mapToObj(id -> id + "|n" + id).sorted().toList();
    }
}
