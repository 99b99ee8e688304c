package io.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.local.Home;
import io.sluice.cli.local.LocalSpark;
import io.sluice.core.Json;
import io.sluice.core.client.Server;
import io.sluice.core.sql.TableName;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A Spark JVM with the shaded jar, in another time zone than the cluster's, which tries each task twice. */
final class Shell implements AutoCloseable {
    private final Process process;
    private final BufferedReader replies;

    /** @param runtime the module under {@code ops} that collects Spark's jars */
    Shell(String runtime, Server entry, Path scratch, List<String> options, Path... extraJars) throws IOException {
        // Executors of their own, which a local-cluster master starts, find Spark by its home.
        Path home = Files.createTempDirectory(scratch, "spark");
        Files.createSymbolicLink(home.resolve("jars"), Home.built("ops/" + runtime + "/target/jars"));
        Files.createFile(home.resolve("RELEASE"));
        ProcessBuilder builder = new LocalSpark(
                        Home.built("ops/" + runtime + "/target/jars"),
                        List.of(Home.built("bulkload-spark/target/test-classes")),
                        Stream.concat(
                                        Stream.of(
                                                "-XX:TieredStopAtLevel=1",
                                                "-Xms256m",
                                                "-Dspark.local.dir=" + home,
                                                "-Dspark.master=local[2,2]",
                                                "-Duser.timezone=Asia/Kathmandu",
                                                "-Dspark.sluice.bufferSize=2m",
                                                "-Dspark.sql.shuffle.partitions=2",
                                                "-Dspark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS"),
                                        options.stream())
                                .toList())
                .withJars(extraJars)
                .command(entry, "io.sluice.spark.SparkShell", List.of())
                .directory(scratch.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .putAll(Map.of(
                        "SPARK_HOME",
                        home.toString(),
                        "SPARK_SCALA_VERSION",
                        runtime.equals("spark3") ? "2.12" : "2.13"));
        process = builder.start();
        replies = process.inputReader(UTF_8);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    void killExecutors() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
    }

    /** Ends with status 137 if the process is killed meanwhile. */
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
                    .orElseThrow(EOFException::new);
            String[] fields = Json.read(reply.substring(1), String[].class);
            return new Exit(Integer.parseInt(fields[0]), fields[1]);
        } catch (IOException e) {
            return new Exit(process.onExit().join().exitValue(), "the process died");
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
        List<ProcessHandle> executors = process.descendants().toList();
        process.toHandle().destroyForcibly();
        executors.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }
}
