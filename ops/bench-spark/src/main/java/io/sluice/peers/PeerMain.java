package io.sluice.peers;

import static java.util.stream.Collectors.joining;

import io.sluice.command.ConnectionOptions;
import io.sluice.command.LoadFlags;
import io.sluice.command.Timing;
import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.plan.Planner;
import io.sluice.doris.Doris;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;

/** Writes files in one way, and prints its {@link Timing}. The arguments are the way, the table, the path and the format. */
public final class PeerMain {
    private static final Map<String, String> CSV = Map.of("header", "true", "escape", "\"", "nullValue", "\\N");

    private PeerMain() {}

    public static void main(String[] args) throws Exception {
        try (SparkSession spark = SparkSession.builder()
                .config("spark.sql.files.maxPartitionBytes", "1g")
                .getOrCreate()) {
            Supplier<Timing> clock = Timing.start();
            Dataset<Row> rows = read(spark, args[2], args[3]);
            switch (args[0]) {
                case "noop" -> rows.write().format("noop").mode("append").save();
                case "sink" ->
                    rows.write()
                            .format("sluice")
                            .option("table", args[1])
                            .mode("append")
                            .save();
                case "stream" ->
                    stream(
                            spark.readStream()
                                    .schema(rows.schema())
                                    .options(CSV)
                                    .format(args[3])
                                    .load(args[2]),
                            args[1],
                            Path.of(args[2]));
                case "client" -> {
                    ClickHouse entry = (ClickHouse)
                            ConnectionOptions.resolve(null, null, null).orElseThrow();
                    LoadPlan plan = Planner.of(
                                    LoadFlags.parse(Map.of("table", args[1])).settings(entry), "")
                            .plan();
                    rows.queryExecution()
                            .toRdd()
                            .toJavaRDD()
                            .foreachPartition(new ClientInsert(entry, args[1], plan, rows.schema()));
                }
                case "doris-csv", "doris-json" -> {
                    Doris doris =
                            (Doris) ConnectionOptions.resolve(null, null, null).orElseThrow();
                    rows.write()
                            .format("doris")
                            .option("doris.fenodes", doris.frontend())
                            .option("doris.table.identifier", args[1])
                            .option("doris.user", doris.account().user())
                            .option("doris.password", doris.account().password())
                            .option("doris.sink.enable-2pc", true)
                            .option("doris.sink.properties.format", args[0].substring("doris-".length()))
                            .mode("append")
                            .save();
                }
                default -> throw new IllegalArgumentException(args[0]);
            }
            System.out.println(Json.write(clock.get()));
        }
    }

    private static void stream(Dataset<Row> rows, String table, Path input) throws Exception {
        DataStreamWriter<Row> writer = rows.writeStream().format("sluice").trigger(Trigger.AvailableNow());
        Path checkpoint = Files.createTempDirectory(input.getParent(), "checkpoint");
        // This method's erased return type differs between Spark 3 and 4, so no compiled call links to both.
        DataStreamWriter.class
                .getMethod("options", Map.class)
                .invoke(writer, Map.of("table", table, "checkpointLocation", checkpoint.toString()));
        writer.start().awaitTermination();
    }

    /** Text is read as strings, without the pass in which Spark would guess types. */
    private static Dataset<Row> read(SparkSession spark, String path, String format) {
        DataFrameReader reader = spark.read().options(CSV).format(format);
        if (!format.equals("json")) {
            return reader.load(path);
        }
        Dataset<String> first = spark.read().textFile(path).limit(1);
        return reader.schema(Stream.of(spark.read().json(first).columns())
                        .map(name -> name + " STRING")
                        .collect(joining(", ")))
                .load(path);
    }
}
