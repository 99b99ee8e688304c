package io.sluice.spark.job;

import io.sluice.command.FileFormat;
import io.sluice.core.SluiceException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.spark.row.Reading;
import io.sluice.spark.run.FrameScan;
import io.sluice.spark.run.Scan;
import io.sluice.spark.run.SparkTasks;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Reads Parquet and ORC files through Spark's own scans. */
final class ColumnarScans {
    /** Files that one scan can read. Spark would read all by the schema of one, and drop the others' further columns. */
    private record Group(
            FileFormat format,
            @Nullable String partitionRoot,
            @Nullable ParquetSchema schema) {}

    private ColumnarScans() {}

    static List<Scan> of(SparkSession spark, List<InputFile> all) {
        return List.copyOf(named(spark, all, name -> true));
    }

    /** @param wanted picks the columns to read */
    static List<FrameScan> frames(SparkSession spark, List<InputFile> all, Predicate<String> wanted) {
        return named(spark, all, wanted).stream().map(Named::scan).toList();
    }

    static Dataset<Row> select(Dataset<Row> data, Predicate<String> wanted) {
        return Stream.of(data.columns()).allMatch(wanted)
                ? data
                : data.select(Stream.of(data.columns())
                        .filter(wanted)
                        .map(name -> data.col("`" + name.replace("`", "``") + "`"))
                        .toArray(Column[]::new));
    }

    private static List<Named> named(SparkSession spark, List<InputFile> all, Predicate<String> wanted) {
        List<InputFile> files =
                all.stream().filter(file -> !file.format().isText()).toList();
        List<Optional<ParquetSchema.Footer>> footers = files.parallelStream()
                .map(file -> Optional.of(file)
                        .filter(own -> own.format() == FileFormat.PARQUET)
                        .map(own -> ParquetSchema.read(own, spark.sparkContext().hadoopConfiguration())))
                .toList();
        Map<Group, List<InputFile>> groups = new LinkedHashMap<>();
        Map<Group, Long> rows = new HashMap<>();
        for (int i = 0; i < files.size(); i++) {
            InputFile file = files.get(i);
            Group group = new Group(
                    file.format(),
                    file.partitionRoot(),
                    footers.get(i).map(ParquetSchema.Footer::schema).orElse(null));
            groups.computeIfAbsent(group, scan -> new ArrayList<>()).add(file);
            footers.get(i).ifPresent(footer -> rows.merge(group, footer.rows(), Long::sum));
        }
        Optional<String> orcZone = OrcZone.of(files, spark.sparkContext().hadoopConfiguration());
        return groups.entrySet().stream()
                .map(group -> scan(
                        spark,
                        group.getKey(),
                        group.getValue(),
                        rows.getOrDefault(group.getKey(), 0L),
                        orcZone,
                        wanted))
                .toList();
    }

    private static Named scan(
            SparkSession spark,
            Group scan,
            List<InputFile> files,
            long rows,
            Optional<String> orcZone,
            Predicate<String> wanted) {
        DataFrameReader reader = spark.read().option("__globPaths__", false);
        if (scan.partitionRoot() != null) {
            reader = reader.option("basePath", scan.partitionRoot());
        }
        ParquetSchema parquet = scan.schema();
        reader = parquet == null
                ? reader.format("orc").option("mergeSchema", true)
                : reader.format("parquet").schema(parquet.fields());
        Map<String, Reading> readings = parquet == null ? Map.of() : parquet.readings();
        try {
            Dataset<Row> data = reader.load(
                    files.stream().map(file -> file.path().toString()).toArray(String[]::new));
            if (data.inputFiles().length != files.size()) {
                throw new SluiceException("Spark skips files whose names start with _ or .");
            }
            FrameScan frame = FrameScan.of(
                            select(data, wanted),
                            readings,
                            SparkTasks.ALONE,
                            cause -> InputFile.failure(
                                    URI.create(InputFileBlockHolder.getInputFilePath()
                                            .toString()),
                                    cause))
                    .withRows(rows);
            return new Named(
                    files.get(0).uri(),
                    orcZone.map(zone -> frame.over(OrcZone.readIn(zone, frame.items())))
                            .orElse(frame));
        } catch (Exception e) {
            throw InputFile.failure(files.get(0).uri(), e);
        }
    }

    /** Names a file when the columns do not suit. */
    private record Named(URI file, FrameScan scan) implements Scan {
        @Override
        public void check(ColumnInputs table) {
            try {
                scan.check(table);
            } catch (SluiceException e) {
                throw InputFile.failure(file, e);
            }
        }

        @Override
        public int tasks() {
            return scan.tasks();
        }

        @Override
        public <R> JavaRDD<R> run(Loader<R> loader) {
            return scan.run(loader);
        }
    }
}
