package io.sluice.spark.job;

import io.sluice.audience.Audiences;
import io.sluice.audience.Loading;
import io.sluice.audience.Space;
import io.sluice.command.TagOptions;
import io.sluice.command.Timing;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.spark.run.FrameScan;
import io.sluice.spark.run.SparkInput;
import io.sluice.spark.run.SparkTasks;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "audience")
final class AudienceJob {
    @Command(name = "tags")
    void tags(@Mixin TagOptions options) {
        options.checkInput();
        ClickHouse entry = options.connection.connect(Optional::empty);
        Space space = Space.open(entry, options.database); // before Spark starts, so that a mistake shows at once
        Audiences audiences =
                new Audiences(space, new Loading(entry, options.access.access(entry), options.access.workDatabase));
        SparkConf conf = new SparkConf().setIfMissing("spark.app.name", "sluice audience tags");
        if (options.sourceTable == null) {
            conf.setIfMissing("spark.sql.files.maxPartitionBytes", "128m");
            LoadJob.SETTINGS.forEach(conf::setIfMissing);
        }
        conf.setIfMissing("spark.shuffle.compress", "false"); // chunks are dense already
        try (SparkSession spark = SparkSession.builder().config(conf).getOrCreate()) {
            Supplier<Timing> clock = Timing.start();
            ProfileTable table = new ProfileTable(read(spark, options), options, space.idColumn());
            Audiences.Built built = audiences.buildTags(table, table.declared(), table.others());
            TagOptions.Summary summary =
                    new TagOptions.Summary(built.tags(), built.users(), built.newUsers(), clock.get());
            System.out.println(
                    options.json
                            ? Json.write(summary)
                            : String.format(
                                    Locale.ROOT,
                                    "Built %s for %,d users, %,d of them new, in %.1f s",
                                    String.join(", ", built.tags()),
                                    built.users(),
                                    built.newUsers(),
                                    summary.time().wallSeconds()));
        }
    }

    private static List<FrameScan> read(SparkSession spark, TagOptions options) {
        try {
            if (options.sourceTable != null) {
                return List.of(FrameScan.of(
                        ColumnarScans.select(spark.table(options.sourceTable), options::reads),
                        Map.of(),
                        SparkTasks.BESIDE_QUERY,
                        SparkInput::explain));
            }
            List<InputFile> files =
                    InputFile.list(options.files, null, spark.sparkContext().hadoopConfiguration());
            if (files.isEmpty() || files.stream().anyMatch(file -> file.format().isText())) {
                throw new SluiceException("tags need typed columns: give Parquet or ORC files, or --from-table");
            }
            return ColumnarScans.frames(spark, files, options::reads);
        } catch (Exception e) { // Spark throws checked exceptions that it does not declare
            throw SparkInput.explain(e);
        }
    }
}
