package io.sluice.spark.job;

import io.sluice.command.FileFormat;
import io.sluice.core.SluiceException;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.LoadPlan;
import io.sluice.core.load.TaskLoader;
import io.sluice.spark.row.SparkTasks;
import io.sluice.spark.text.CsvFile;
import io.sluice.spark.text.JsonFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;

/** The tasks for CSV and JSON files. A file is never split: only reading from its start tells where a row ends. */
final class TextTasks {
    private static final long MAX_TASK_BYTES = 4L << 30;

    private TextTasks() {}

    static Optional<JavaRDD<StagedPart>> of(JavaSparkContext context, LoadPlan plan, List<InputFile> all) {
        List<InputFile> files = all.stream()
                .filter(file -> file.format() == FileFormat.CSV || file.format() == FileFormat.JSON)
                .toList();
        for (InputFile file : files) {
            if (file.partitionRoot() != null) {
                throw new SluiceException(
                        "column=value directories are read only for Parquet and ORC: " + file.partitionRoot());
            }
        }
        if (files.isEmpty()) {
            return Optional.empty();
        }
        long bytes = files.stream().mapToLong(InputFile::sizeBytes).sum();
        int tasks = (int) Math.min(files.size(), Math.max(context.defaultParallelism(), bytes / MAX_TASK_BYTES + 1));
        SerializableConfiguration hadoop = new SerializableConfiguration(context.hadoopConfiguration());
        return Optional.of(context.parallelize(files, tasks).mapPartitions(share -> load(plan, share, hadoop.value())));
    }

    private static Iterator<StagedPart> load(LoadPlan plan, Iterator<InputFile> files, Configuration hadoop) {
        TaskLoader task = SparkTasks.alone(plan, TaskContext.getPartitionId());
        ColumnInputs inputs = new ColumnInputs(plan, task.block());
        CompressionCodecFactory codecs = new CompressionCodecFactory(hadoop);
        files.forEachRemaining(file -> {
            CompressionCodec codec = codecs.getCodec(file.path());
            try (InputStream stored = file.path().getFileSystem(hadoop).open(file.path());
                    InputStream in = codec == null ? stored : codec.createInputStream(stored)) {
                if (file.format() == FileFormat.CSV) {
                    new CsvFile(task, inputs).load(in);
                } else {
                    new JsonFile(task, inputs).load(in);
                }
            } catch (IOException | RuntimeException e) {
                throw InputFile.failure(file.uri(), e);
            }
        });
        return task.finish().iterator();
    }
}
