package io.sluice.spark.job;

import io.sluice.command.FileFormat;
import io.sluice.core.SluiceException;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.load.LoadPlan;
import io.sluice.core.load.TaskLoader;
import io.sluice.spark.row.Reading;
import io.sluice.spark.row.RowCopier;
import io.sluice.spark.row.SparkTasks;
import java.net.URI;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The tasks for Parquet and ORC files, which take Spark's column batches straight from its scan. */
final class ColumnarTasks {
    /** Files that one scan can read. Spark would read all by the schema of one, and drop the others' further columns. */
    private record Scan(
            FileFormat format,
            @Nullable String partitionRoot,
            @Nullable ParquetSchema schema) {}

    private ColumnarTasks() {}

    static List<JavaRDD<StagedPart>> of(SparkSession spark, LoadPlan plan, List<InputFile> all) {
        List<InputFile> files = all.stream()
                .filter(file -> file.format() == FileFormat.PARQUET || file.format() == FileFormat.ORC)
                .toList();
        List<Scan> scans = files.parallelStream()
                .map(file -> new Scan(
                        file.format(),
                        file.partitionRoot(),
                        file.format() == FileFormat.ORC
                                ? null
                                : ParquetSchema.read(file, spark.sparkContext().hadoopConfiguration())))
                .toList();
        Map<Scan, List<InputFile>> groups = new LinkedHashMap<>();
        for (int i = 0; i < files.size(); i++) {
            groups.computeIfAbsent(scans.get(i), scan -> new ArrayList<>()).add(files.get(i));
        }
        return groups.entrySet().stream()
                .map(group -> tasks(spark, plan, group.getKey(), group.getValue()))
                .toList();
    }

    private static JavaRDD<StagedPart> tasks(SparkSession spark, LoadPlan plan, Scan scan, List<InputFile> files) {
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
            SparkPlan source = data.queryExecution().sparkPlan();
            while (!source.supportsColumnar() && source.nodeName().equals("Project")) {
                source = ((ProjectExec) source).child();
            }
            StructType schema = source.schema();
            var unused = new RowCopier(plan, new TaskLoader(plan, 0, 0), schema, readings); // checks the schema
            JavaRDD<?> input = source.supportsColumnar()
                    ? source.executeColumnar().toJavaRDD()
                    : source.execute().toJavaRDD();
            return input.mapPartitions(items -> load(plan, schema, readings, items));
        } catch (Exception e) {
            throw InputFile.failure(files.get(0).uri(), e);
        }
    }

    private static Iterator<StagedPart> load(
            LoadPlan plan, StructType schema, Map<String, Reading> readings, Iterator<?> items) {
        TaskLoader task = SparkTasks.alone(plan, TaskContext.getPartitionId());
        RowCopier copier = new RowCopier(plan, task, schema, readings);
        try {
            while (items.hasNext()) {
                Object item = items.next();
                if (item instanceof ColumnarBatch batch) {
                    copier.add(batch);
                } else {
                    copier.add((InternalRow) item);
                }
            }
        } catch (Exception e) {
            throw InputFile.failure(
                    URI.create(InputFileBlockHolder.getInputFilePath().toString()), e);
        }
        return task.finish().iterator();
    }
}
