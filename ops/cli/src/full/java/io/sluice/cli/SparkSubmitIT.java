package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.cli.local.Home;
import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The real spark-submit, through a standalone master with two workers. {@code -Dpyspark} lists, with commas, conda
 * environments that have pyspark and an openjdk that it runs on; without it the test is skipped.
 */
class SparkSubmitIT {
    private static final String SCRIPT = """
            import sys
            from pyspark.sql import SparkSession, functions as F
            rows = SparkSession.builder.getOrCreate().range(100000, 200000, 1, 8)
            rows.withColumn("tag", F.udf(lambda n: str(n % 7))("id")).write.format("sluice").option("table", sys.argv[1]).mode("append").save()
            """;

    @TempDir
    Path scratch;

    private final List<Process> daemons = new ArrayList<>();

    @AfterEach
    void stop() {
        daemons.forEach(daemon -> Stream.concat(daemon.descendants(), Stream.of(daemon.toHandle()))
                .toList()
                .forEach(ProcessHandle::destroyForcibly));
    }

    static List<String> environments() {
        return List.of(System.getProperty("pyspark", "").split(",", -1));
    }

    @ParameterizedTest
    @MethodSource("environments")
    void theJobAndPySparkLoad(String prefix) throws IOException {
        assumeTrue(!prefix.isEmpty(), "give -Dpyspark");
        try (Cluster cluster = new Cluster(2)) {
            Services.start(cluster.sandbox());
            TableName table = cluster.create(
                    cluster.newDatabase(), "t", "(id Int64, tag String) ENGINE = MergeTree ORDER BY id", "id");
            int port = Sandbox.freeBasePort(1);
            String master = "spark://127.0.0.1:" + port;
            daemon(prefix, "org.apache.spark.deploy.master.Master", "--port", "" + port, "--webui-port", "0");
            for (int worker = 0; worker < 2; worker++) {
                daemon(
                        prefix,
                        "org.apache.spark.deploy.worker.Worker",
                        "--cores",
                        "1",
                        "--memory",
                        "1g",
                        "--webui-port",
                        "0",
                        "--work-dir",
                        scratch.resolve("work" + worker).toString(),
                        master);
            }
            Path files = Files.createDirectory(scratch.resolve("in"));
            for (int file = 0; file < 4; file++) {
                Path target = files.resolve(file + ".parquet");
                cluster.entry()
                        .read(
                                "SELECT number AS id, toString(id % 7) AS tag FROM numbers(" + 25_000 * file
                                        + ", 25000)",
                                "Parquet",
                                in -> Files.copy(in, target));
            }
            String jar = Home.built("bulkload-spark/target/sluice-spark.jar").toString();
            List<String> submit = List.of(
                    "--master",
                    master,
                    "--conf",
                    "spark.cores.max=2",
                    "--conf",
                    "spark.scheduler.minRegisteredResourcesRatio=1",
                    "--conf",
                    "spark.scheduler.maxRegisteredResourcesWaitingTime=120s",
                    "--conf",
                    "spark.ui.enabled=false");
            for (List<String> job : List.of(
                    List.of(jar, "load", "--table", table.toString(), files.toString()),
                    List.of(
                            "--jars",
                            jar,
                            Files.writeString(scratch.resolve("job.py"), SCRIPT).toString(),
                            table.toString()))) {
                ProcessBuilder builder = command(prefix, "spark-submit", Stream.concat(submit.stream(), job.stream()));
                builder.environment().putAll(ConnectionOptions.environment(cluster.entry()));
                assertThat(Exit.of(builder).succeeded())
                        .contains("executor 0", "executor 1")
                        .doesNotContain(cluster.sandbox().password());
            }
            assertThat(cluster.entry()
                            .value("SELECT (count(), uniqExact(id), countIf(tag != toString(id % 7))) FROM " + table))
                    .isEqualTo("(200000,200000,0)");
        }
    }

    private void daemon(String prefix, String... arguments) throws IOException {
        daemons.add(command(prefix, "spark-class", Stream.of(arguments))
                .redirectErrorStream(true)
                .redirectOutput(scratch.resolve(daemons.size() + ".log").toFile())
                .start());
    }

    private ProcessBuilder command(String prefix, String program, Stream<String> arguments) {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(prefix + "/bin/" + program), arguments)
                        .toList())
                .directory(scratch.toFile());
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        prefix + "/lib/jvm",
                        "PYSPARK_PYTHON",
                        prefix + "/bin/python",
                        "SPARK_LOCAL_IP",
                        "127.0.0.1",
                        "SPARK_LOCAL_HOSTNAME",
                        "127.0.0.1",
                        "SPARK_MASTER_HOST",
                        "127.0.0.1",
                        "SPARK_DAEMON_JAVA_OPTS",
                        "-Dspark.master.rest.enabled=false"));
        return builder;
    }
}
