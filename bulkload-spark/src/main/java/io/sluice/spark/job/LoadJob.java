package io.sluice.spark.job;

import io.sluice.command.LoadOptions;
import io.sluice.command.LoadSummary;
import io.sluice.command.Timing;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Committer;
import io.sluice.core.commit.Decision;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.load.LoadPlan;
import io.sluice.core.sql.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "load")
final class LoadJob implements Callable<Integer> {
    /** Unless the user has set them. */
    private static final Map<String, String> SETTINGS = Map.of(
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
    public Integer call() throws IOException {
        options.checkMode();
        ClickHouse entry = options.connection.connect(Optional::empty);
        TableName table = TableName.parse(options.table);
        LoadPlan plan =
                LoadPlan.create(entry, table, options.loadId); // before Spark starts, so that a mistake shows at once
        SparkConf conf = new SparkConf().setIfMissing("spark.app.name", "sluice load " + table);
        SETTINGS.forEach(conf::setIfMissing);
        try (SparkSession spark = SparkSession.builder().config(conf).getOrCreate()) {
            Supplier<Timing> clock = Timing.start();
            Decision done = load(spark, plan);
            LoadSummary summary = new LoadSummary(
                    options.loadId,
                    table.toString(),
                    "parts",
                    done.rows(),
                    done.parts().size(),
                    plan.servers().size(),
                    done.bytes(),
                    clock.get());
            System.out.println(options.json ? Json.write(summary) : summary.text());
        }
        return 0;
    }

    private Decision load(SparkSession spark, LoadPlan plan) throws IOException {
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        List<InputFile> files;
        JavaRDD<StagedPart> tasks;
        try {
            files = InputFile.list(options.files, options.format, context.hadoopConfiguration());
            tasks = Stream.concat(
                            TextTasks.of(context, plan, files).stream(), ColumnarTasks.of(spark, plan, files).stream())
                    .reduce(JavaRDD::union)
                    .orElseGet(context::emptyRDD);
        } catch (Exception e) { // Spark throws checked exceptions that it does not declare
            throw new SluiceException(explain(e).getMessage() + "; nothing was loaded", e);
        }
        Committer committer = plan.committer();
        committer.begin();
        Thread onInterrupt = new Thread(committer::settle);
        Runtime.getRuntime().addShutdownHook(onInterrupt);
        try {
            return committer.commit(upload(tasks, files, committer, context.isLocal()));
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(onInterrupt);
            } catch (IllegalStateException interrupted) {
                // the hook is settling the load
            }
        }
    }

    private static List<StagedPart> upload(
            JavaRDD<StagedPart> tasks, List<InputFile> files, Committer committer, boolean local) {
        ProgressBar bar =
                new ProgressBar(files.stream().mapToLong(InputFile::sizeBytes).sum());
        try (bar) {
            if (local && Boolean.getBoolean("sluice.progress")) {
                bar.start();
            }
            return List.copyOf(tasks.collect());
        } catch (Exception e) {
            throw committer.abandon(explain(e));
        }
    }

    /** Sluice's own message from under Spark's wrappers, or else the first line of the root cause. */
    static SluiceException explain(Throwable failure) {
        Throwable cause = failure;
        while (!(cause instanceof SluiceException) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof SluiceException own) {
            return own;
        }
        String message = cause.getMessage() == null || cause instanceof Error ? cause.toString() : cause.getMessage();
        return new SluiceException(message.lines().findFirst().orElse(message), failure);
    }
}
