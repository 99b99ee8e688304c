package io.sluice.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.management.OperatingSystemMXBean;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Spark in local mode, in a JVM of its own: Spark brings other versions of this one's libraries.
 *
 * @param jars the directory of Spark's jars
 * @param extraJars beside the Sluice jar
 * @param options for the JVM; Spark reads {@code -Dspark.*} among them
 */
public record LocalSpark(Path jars, List<Path> extraJars, List<String> options) {
    public static final String LOAD_MAIN = "io.sluice.spark.job.SparkMain";

    private static final int NEWEST_JAVA = 21;
    private static final List<String> OPENED = List.of(
            "java.lang",
            "java.lang.invoke",
            "java.lang.reflect",
            "java.io",
            "java.net",
            "java.nio",
            "java.util",
            "java.util.concurrent",
            "java.util.concurrent.atomic",
            "jdk.internal.ref",
            "sun.nio.ch",
            "sun.nio.cs",
            "sun.security.action",
            "sun.util.calendar");

    /** A file that the build made. */
    public static Path built(String relative) {
        return Path.of(System.getProperty("sluice.home", "."), relative)
                .toAbsolutePath()
                .normalize();
    }

    /** The Spark 3.5 that comes with Sluice, with the options in {@code SLUICE_SPARK_OPTS}. */
    public static LocalSpark bundled() {
        if (Runtime.version().feature() > NEWEST_JAVA) {
            throw new SluiceException("Spark 3.5 does not run on Java "
                    + Runtime.version().feature() + "; set JAVA_HOME to a JDK 17 or 21");
        }
        String own = System.getenv().getOrDefault("SLUICE_SPARK_OPTS", "");
        return new LocalSpark(
                built("ops/spark3/target/jars"),
                List.of(),
                Arrays.stream(own.split("\\s+"))
                        .filter(option -> !option.isEmpty())
                        .toList());
    }

    public LocalSpark withOption(String option) {
        return new LocalSpark(
                jars,
                extraJars,
                Stream.concat(options.stream(), Stream.of(option)).toList());
    }

    public LocalSpark withJars(Path... more) {
        return new LocalSpark(
                jars, Stream.concat(extraJars.stream(), Stream.of(more)).toList(), options);
    }

    public ProcessBuilder command(ClickHouse entry, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.addAll(List.of(
                "-Xmx" + heapGigabytes() + "g",
                "-XX:+UseParallelGC",
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+UseTransparentHugePages",
                "-Xlog:disable",
                "-Dspark.master=local[*]",
                "-Dspark.ui.enabled=false",
                "-Dspark.driver.host=127.0.0.1",
                "-Dspark.driver.bindAddress=127.0.0.1"));
        if (!arguments.contains("--verbose")) {
            command.add("-Dlog4j2.configurationFile=classpath:io/sluice/spark/quiet.properties");
        }
        command.addAll(options);
        command.add("-cp");
        command.add(Stream.concat(
                        Stream.of(built("bulkload-spark/target/sluice-spark.jar"), jars.resolve("*")),
                        extraJars.stream())
                .map(Path::toString)
                .collect(joining(File.pathSeparator)));
        command.add(mainClass);
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(ConnectionOptions.environment(entry));
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        return builder;
    }

    /** Runs the load job on this terminal, and returns its exit status. */
    public int load(ClickHouse entry, List<String> arguments) throws IOException, InterruptedException {
        LocalSpark spark = withOption("-Dsluice.progress=" + Boolean.getBoolean("sluice.terminal.err"));
        Process child = spark.command(entry, LOAD_MAIN, arguments).inheritIO().start();
        // A signal to this process alone must stop the job too, and give it time to abort the load.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            child.destroy();
            child.onExit().join();
        }));
        return child.waitFor();
    }

    /** Runs a job, and reads the JSON that it prints. */
    public <T> T run(ClickHouse entry, String mainClass, List<String> arguments, Class<T> result)
            throws IOException, InterruptedException {
        Process child = command(entry, mainClass, arguments)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(child.getInputStream().readAllBytes(), UTF_8);
        if (child.waitFor() != 0) {
            throw new SluiceException("the Spark job failed");
        }
        return Json.read(output, result);
    }

    /** A gigabyte for each core, at least two, and at most half the machine's memory. */
    private static long heapGigabytes() {
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() >> 30;
        return Math.max(2, Math.min(Runtime.getRuntime().availableProcessors(), memory / 2));
    }
}
