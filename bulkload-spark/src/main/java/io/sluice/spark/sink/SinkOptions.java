package io.sluice.spark.sink;

import io.sluice.command.ConnectionOptions;
import io.sluice.command.LoadFlags;
import io.sluice.command.LoadSummary;
import io.sluice.command.Timing;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Server;
import io.sluice.spark.run.Destination;
import io.sluice.spark.run.FrameScan;
import io.sluice.spark.run.SparkInput;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The options of a write, by name in lower case. */
record SinkOptions(Map<String, String> given) {
    private static final Logger LOG = LoggerFactory.getLogger(SinkOptions.class);
    private static final List<String> CONNECTION = List.of("url", "user", "password");

    /** Spark passes its own options on. */
    private static final List<String> SPARKS = List.of("checkpointlocation", "queryname", "partitionoverwritemode");

    static SinkOptions of(Map<String, String> options) {
        return new SinkOptions(Map.of()).with(options);
    }

    SinkOptions with(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(given);
        more.forEach((name, value) -> all.put(name.toLowerCase(Locale.ROOT), value));
        return new SinkOptions(all);
    }

    LoadFlags flags() {
        Map<String, String> own = new TreeMap<>(given);
        own.keySet().removeIf(name -> CONNECTION.contains(name) || SPARKS.contains(name));
        return LoadFlags.parse(own);
    }

    Server server() {
        return ConnectionOptions.resolve(given.get("url"), given.get("user"), given.get("password"))
                .orElseThrow(() -> new SluiceException("the sluice format needs the option url"));
    }

    /** @param digest if something else than the rows tells this input from another */
    void load(Dataset<Row> data, Optional<String> digest) {
        LoadFlags flags = flags();
        Supplier<Timing> clock = Timing.start();
        LoadSummary summary;
        try (Destination table = Destination.open(server(), flags)) {
            FrameScan scan = FrameScan.ofQuery(data);
            summary = table.load(
                    new SparkInput(
                            JavaSparkContext.fromSparkContext(scan.items().context()),
                            List.of(scan),
                            digest,
                            Optional.ofNullable(flags.stageDirectory)),
                    clock);
        }
        // Spark shows only warnings by default, and these are what a user would want to know.
        if (summary.repeated()
                || !summary.warnings().isEmpty()
                || (!summary.reason().isEmpty() && !given.containsKey("route"))) {
            LOG.warn(summary.text());
        } else {
            LOG.info(summary.text());
        }
    }

    /** Spark prints a write in its plans. */
    @Override
    public String toString() {
        return "sluice " + given.get("table");
    }
}
