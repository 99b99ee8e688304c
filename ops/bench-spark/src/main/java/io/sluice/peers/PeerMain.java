package io.sluice.peers;

import io.sluice.command.ConnectionOptions;
import io.sluice.command.LoadFlags;
import io.sluice.command.Timing;
import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.plan.Planner;
import io.sluice.doris.Doris;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Writes Parquet files in one way, and prints its {@link Timing}. The arguments are the way, the table and the path. */
public final class PeerMain {
    private PeerMain() {}

    public static void main(String[] args) {
        try (SparkSession spark = SparkSession.builder()
                .config("spark.sql.files.maxPartitionBytes", "1g")
                .getOrCreate()) {
            Supplier<Timing> clock = Timing.start();
            Dataset<Row> rows = spark.read().parquet(args[2]);
            switch (args[0]) {
                case "noop" -> rows.write().format("noop").mode("append").save();
                case "sink" ->
                    rows.write()
                            .format("sluice")
                            .option("table", args[1])
                            .mode("append")
                            .save();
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
}
