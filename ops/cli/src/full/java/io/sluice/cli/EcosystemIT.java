package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.local.Home;
import io.sluice.cli.local.Services;
import io.sluice.core.Parallel;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads from and through real Kafka, HDFS and Iceberg. */
class EcosystemIT {
    private static Cluster cluster;

    @TempDir
    Path scratch;

    private TableName table;
    private Shell spark;

    @BeforeAll
    static void startCluster() {
        cluster = new Cluster(2);
        Services.start(cluster.sandbox());
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @BeforeEach
    void start() throws IOException {
        table = cluster.create(
                cluster.newDatabase(),
                "t",
                "(id Int64, tag String) ENGINE = MergeTree PARTITION BY id % 3 ORDER BY id",
                "id");
        startSpark();
    }

    @AfterEach
    void stop() {
        spark.close();
    }

    @Test
    void aKafkaStreamLoadsOnceThoughItsDriverIsKilled() throws Exception {
        int port = Sandbox.freeBasePort(1);
        Properties broker = new Properties();
        broker.putAll(Map.of(
                "process.roles",
                "broker,controller",
                "node.id",
                "1",
                "controller.quorum.voters",
                "1@127.0.0.1:" + (port + 1),
                "controller.listener.names",
                "CONTROLLER",
                "listeners",
                "PLAINTEXT://127.0.0.1:" + port + ",CONTROLLER://127.0.0.1:" + (port + 1),
                "log.dirs",
                scratch.resolve("kafka").toString(),
                "offsets.topic.replication.factor",
                "1",
                "num.partitions",
                "3"));
        try (Writer out = Files.newBufferedWriter(scratch.resolve("kafka.properties"))) {
            broker.store(out, null);
        }
        StorageTool.execute(
                new String[] {
                    "format",
                    "-t",
                    Uuid.randomUuid().toString(),
                    "-c",
                    scratch.resolve("kafka.properties").toString()
                },
                System.out);
        KafkaRaftServer kafka = new KafkaRaftServer(new KafkaConfig(broker), Time.SYSTEM);
        kafka.startup();
        try {
            // A second batch could overtake one that is refused while the topic is being created.
            try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                    Map.of("bootstrap.servers", "127.0.0.1:" + port, "max.in.flight.requests.per.connection", "1"),
                    new StringSerializer(),
                    new StringSerializer())) {
                for (int id = 0; id < 20_000; id++) {
                    var _ = producer.send(new ProducerRecord<>("events", "" + id, "" + id));
                }
            }
            Supplier<Exit> stream = () -> spark.run(
                    "stream",
                    "kafka",
                    "",
                    "string(value) AS id",
                    "source.kafka.bootstrap.servers=127.0.0.1:" + port,
                    "source.subscribe=events",
                    "source.startingOffsets=earliest",
                    "source.maxOffsetsPerTrigger=1000",
                    "table=" + table,
                    "checkpointLocation=" + scratch.resolve("state"));
            for (int killAt : new int[] {2500, 9000}) {
                CompletableFuture<Exit> running = Parallel.start(stream);
                while (!running.isDone()
                        && Long.parseLong(cluster.entry().value("SELECT count() FROM " + table)) < killAt) {
                    Parallel.sleep(Duration.ofMillis(5));
                }
                spark.close();
                assertThat(running.get().output()).isEqualTo("the process died");
                startSpark();
            }
            stream.get().succeeded();
            assertHolds(20_000);
        } finally {
            kafka.shutdown();
        }
    }

    @Test
    void hdfsServesAsTheSourceAndAsTheStage() throws IOException {
        try (MiniDFSCluster hdfs = new MiniDFSCluster.Builder(
                        new Configuration(), scratch.resolve("hdfs").toFile())
                .build()) {
            String root = "hdfs://127.0.0.1:" + hdfs.getNameNodePort();
            spark.run(
                            "sql",
                            "INSERT OVERWRITE DIRECTORY '" + root
                                    + "/in' USING parquet SELECT id, string(id) AS tag FROM range(0, 300000, 1, 3)")
                    .succeeded();
            assertThat(spark.load(table, "--stage-dir=" + root + "/stage", root + "/in")
                            .succeeded())
                    .contains("route    parts");
            assertHolds(300_000);
            assertThat(hdfs.getFileSystem().listStatus(new org.apache.hadoop.fs.Path("/stage")))
                    .isEmpty();
        }
    }

    @Test
    void anIcebergTableIsReadWithoutItsDeletedRows() {
        spark.run(
                        "sql",
                        "CREATE TABLE ice.db.events USING iceberg AS SELECT id, string(id % 7) AS tag FROM range(60000)",
                        "DELETE FROM ice.db.events WHERE id >= 50000")
                .succeeded();
        spark.load(table, "--from-table=ice.db.events", "--load-id=ice").succeeded();
        assertThat(spark.load(table, "--from-table=ice.db.events", "--load-id=ice")
                        .succeeded())
                .contains("nothing was added");
        assertHolds(50_000);
        assertThat(cluster.entry().value("SELECT countIf(tag != toString(id % 7)) FROM " + table))
                .isEqualTo("0");
    }

    private void startSpark() throws IOException {
        spark = new Shell(
                "spark3",
                cluster.entry(),
                scratch,
                List.of(
                        "-Dspark.sql.catalog.ice=org.apache.iceberg.spark.SparkCatalog",
                        "-Dspark.sql.catalog.ice.type=hadoop",
                        "-Dspark.sql.catalog.ice.warehouse=" + scratch.resolve("ice")),
                Home.built("ops/cli/target/spark-extras/*"));
    }

    private void assertHolds(long rows) {
        assertThat(cluster.entry().value("SELECT (count(), uniqExact(id), max(id) + 1) FROM " + table))
                .isEqualTo("(%d,%1$d,%1$d)".formatted(rows));
        assertThat(cluster.leftovers(table.database())).isEmpty();
    }
}
