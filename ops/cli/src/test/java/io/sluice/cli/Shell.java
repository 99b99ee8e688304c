package io.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.local.LocalSpark;
import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A Spark JVM with the shaded jar, in another time zone than the cluster's, which tries each task twice. */
final class Shell implements AutoCloseable {
    private final Process process;
    private final BufferedReader replies;

    /** @param runtime the module under {@code ops} that collects Spark's jars */
    Shell(String runtime, ClickHouse entry, Path scratch, Path... extraJars) throws IOException {
        process = new LocalSpark(
                        LocalSpark.built("ops/" + runtime + "/target/jars"),
                        List.of(LocalSpark.built("bulkload-spark/target/test-classes")),
                        List.of(
                                "-Dspark.master=local[2,2]",
                                "-Duser.timezone=Asia/Kathmandu",
                                "-Dspark.sluice.bufferSize=2m",
                                "-Dspark.sql.shuffle.partitions=2",
                                "-Dspark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS"))
                .withJars(extraJars)
                .command(entry, "io.sluice.spark.SparkShell", List.of())
                .directory(scratch.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        replies = process.inputReader(UTF_8);
    }

    Exit run(Object... command) {
        try {
            process.getOutputStream()
                    .write((Json.write(Arrays.stream(command)
                                            .map(Object::toString)
                                            .toList()) + "\n")
                            .getBytes(UTF_8));
            process.getOutputStream().flush();
            String reply = replies.lines()
                    .filter(line -> line.startsWith("@"))
                    .findFirst()
                    .orElseThrow();
            String[] fields = Json.read(reply.substring(1), String[].class);
            return new Exit(Integer.parseInt(fields[0]), fields[1]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Exit load(TableName table, Object... arguments) {
        return run(Stream.concat(Stream.of("load", "--table", table), Arrays.stream(arguments))
                .toArray());
    }

    Exit append(TableName table, String query) {
        return run("write", query, "append", "table=" + table);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
