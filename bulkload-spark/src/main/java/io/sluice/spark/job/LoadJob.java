package io.sluice.spark.job;

import io.sluice.command.LoadOptions;
import io.sluice.command.LoadSummary;
import io.sluice.command.Timing;
import io.sluice.core.Json;
import io.sluice.core.commit.Committer;
import io.sluice.spark.run.Destination;
import io.sluice.spark.run.FrameScan;
import io.sluice.spark.run.Scan;
import io.sluice.spark.run.SparkInput;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "load")
final class LoadJob implements Callable<Integer> {
    /** Unless the user has set them. */
    static final Map<String, String> SETTINGS = Map.of(
            // Long tasks fill their buffers, and so write large parts.
            "spark.sql.files.maxPartitionBytes",
            "1g",
            "spark.sql.files.openCostInBytes",
            "128k",
            "spark.sql.sources.parallelPartitionDiscovery.threshold",
            "10000",
            "spark.sql.sources.partitionColumnTypeInference.enabled",
            "false",
            "spark.sql.caseSensitive",
            "true",
            // Past this many fields a scan gives rows in place of batches.
            "spark.sql.codegen.maxFields",
            "100000",
            "spark.sql.parquet.columnarReaderBatchSize",
            "8192",
            "spark.sql.parquet.datetimeRebaseModeInRead",
            "CORRECTED",
            "spark.sql.parquet.int96RebaseModeInRead",
            "CORRECTED",
            "spark.sql.legacy.parquet.nanosAsLong",
            "true");

    @Mixin
    private LoadOptions options;

    @Override
    public Integer call() {
        options.checkInput();
        // Before Spark starts, so that a mistake shows at once.
        try (Destination table = Destination.open(options.connection.server(Optional::empty), options.flags)) {
            load(table);
        }
        return 0;
    }

    private void load(Destination table) {
        SparkConf conf = new SparkConf().setIfMissing("spark.app.name", "sluice load " + options.flags.table);
        if (options.sourceTable == null) {
            SETTINGS.forEach(conf::setIfMissing);
        }
        try (SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
                ProgressBar bar = new ProgressBar()) {
            Supplier<Timing> clock = Timing.start();
            LoadSummary summary = table.load(input(spark, bar), clock);
            bar.close();
            System.out.println(options.json ? Json.write(summary) : summary.text());
        }
    }

    private SparkInput input(SparkSession spark, ProgressBar bar) {
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        Optional<String> stage = Optional.ofNullable(options.flags.stageDirectory);
        try {
            if (options.sourceTable != null) {
                return new SparkInput(
                        context, List.of(FrameScan.ofQuery(spark.table(options.sourceTable))), Optional.empty(), stage);
            }
            List<InputFile> files = InputFile.list(options.files, options.format, context.hadoopConfiguration());
            List<Scan> scans = Stream.concat(
                            TextScan.of(context, files).stream(), ColumnarScans.of(spark, files).stream())
                    .toList();
            if (context.isLocal() && Boolean.getBoolean("sluice.progress")) {
                bar.start(files.stream().mapToLong(InputFile::sizeBytes).sum());
            }
            return new SparkInput(context, scans, Optional.of(InputFile.digest(files)), stage);
        } catch (Exception e) { // Spark throws checked exceptions that it does not declare
            throw Committer.nothingLoaded(SparkInput.explain(e));
        }
    }
}
