package io.sluice.spark.job;

import io.sluice.command.FileFormat;
import io.sluice.core.SluiceException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.RowSink;
import io.sluice.spark.run.Scan;
import io.sluice.spark.run.SparkTasks;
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
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;

/** Reads CSV and JSON files. A file is never split: only reading from its start tells where a row ends. */
record TextScan(JavaSparkContext context, List<InputFile> files) implements Scan {
    private static final long MAX_TASK_BYTES = 4L << 30;

    static Optional<Scan> of(JavaSparkContext context, List<InputFile> all) {
        List<InputFile> files =
                all.stream().filter(file -> file.format().isText()).toList();
        for (InputFile file : files) {
            if (file.partitionRoot() != null) {
                throw new SluiceException(
                        "column=value directories are read only for Parquet and ORC: " + file.partitionRoot());
            }
        }
        return files.isEmpty() ? Optional.empty() : Optional.of(new TextScan(context, files));
    }

    @Override
    public void check(ColumnInputs table) {
        // each file has its own header
    }

    @Override
    public int tasks() {
        long bytes = files.stream().mapToLong(InputFile::sizeBytes).sum();
        return (int) Math.min(files.size(), Math.max(context.defaultParallelism(), bytes / MAX_TASK_BYTES + 1));
    }

    @Override
    public <R> JavaRDD<R> run(Loader<R> loader) {
        SerializableConfiguration hadoop = new SerializableConfiguration(context.hadoopConfiguration());
        return context.parallelize(files, tasks())
                .mapPartitions(share -> List.of(
                                loader.load(SparkTasks.ALONE, sink -> load(sink, share, hadoop.value())))
                        .iterator());
    }

    private static void load(RowSink task, Iterator<InputFile> files, Configuration hadoop) {
        CompressionCodecFactory codecs = new CompressionCodecFactory(hadoop);
        files.forEachRemaining(file -> {
            CompressionCodec codec = codecs.getCodec(file.path());
            try (InputStream stored = file.path().getFileSystem(hadoop).open(file.path());
                    InputStream in = codec == null ? stored : codec.createInputStream(stored)) {
                if (file.format() == FileFormat.CSV) {
                    new CsvFile(task).load(in);
                } else {
                    new JsonFile(task).load(in);
                }
            } catch (IOException | RuntimeException e) {
                throw InputFile.failure(file.uri(), e);
            }
        });
    }
}
