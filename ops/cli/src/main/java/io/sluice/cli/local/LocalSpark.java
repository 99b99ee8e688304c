package io.sluice.cli.local;

import com.sun.management.OperatingSystemMXBean;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Server;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Spark in local mode, in a JVM of its own: Spark brings other versions of this one's libraries.
 *
 * @param jars the directory of Spark's jars
 * @param extraJars beside the Sluice jar
 * @param options for the JVM; Spark reads {@code -Dspark.*} among them
 * @param submits whether to go through spark-submit, in a JVM that is not tuned
 */
public record LocalSpark(Path jars, List<Path> extraJars, List<String> options, boolean submits) {
    public static final String LOAD_MAIN = "io.sluice.spark.job.SparkMain";

    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final int FEW_CORES = 4;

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
            "sun.util.calendar");

    public LocalSpark(Path jars, List<Path> extraJars, List<String> options) {
        this(jars, extraJars, options, false);
    }

    /** The Spark that comes with Sluice, with the options in {@code SLUICE_SPARK_OPTS}. */
    public static LocalSpark bundled() {

        String own = System.getenv().getOrDefault("SLUICE_SPARK_OPTS", "");
        return new LocalSpark(
                Home.SPARK_RUNTIME.path(),
                List.of(),
                Arrays.stream(own.split("\\s+"))
                        .filter(option -> !option.isEmpty())
                        .toList());
    }

    public LocalSpark withOption(String option) {
        return new LocalSpark(
                jars,
                extraJars,
                Stream.concat(options.stream(), Stream.of(option)).toList(),
                submits);
    }

    public LocalSpark submitting() {
        return new LocalSpark(jars, extraJars, options, true);
    }

    public LocalSpark withJars(Path... more) {
        return new LocalSpark(
                jars, Stream.concat(extraJars.stream(), Stream.of(more)).toList(), options, submits);
    }

    /** Runs a job and returns its exit status, with its streams as {@code streams} sets them. */
    public int run(Server entry, String mainClass, List<String> arguments, Consumer<ProcessBuilder> streams)
            throws IOException, InterruptedException {
        ClassArchive archive = new ClassArchive(classPath(), mainClass);
        boolean archives = !submits && options.stream().noneMatch(option -> option.startsWith("-Xshare:"));
        ProcessBuilder builder = (archives ? withOption(archive.option()) : this).command(entry, mainClass, arguments);
        streams.accept(builder);
        Process child = builder.start();
        // A signal to this process alone must stop the job too, and give it time to abort the load.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            child.destroy();
            child.onExit().join();
        }));
        int status = child.waitFor();
        archive.afterJob(status == 0);
        return status;
    }

    private List<Path> classPath() {
        return Stream.concat(Stream.of(Home.SPARK_JAR.path(), jars.resolve("*")), extraJars.stream())
                .toList();
    }

    public ProcessBuilder command(Server entry, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.addAll(List.of(JAVA, "--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"));
        OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));

        command.addAll(submits ? List.of() : tuning());
        command.addAll(List.of(
                "-Xmx" + heapMegabytes() + "m",
                "-Xlog:disable",
                "-Dspark.master=local[*]",
                "-Dspark.ui.enabled=false",
                "-Dspark.driver.host=127.0.0.1",
                "-Dspark.driver.bindAddress=127.0.0.1"));
        if (!arguments.contains("--verbose")) {
            command.add("-Dlog4j2.configurationFile=classpath:io/sluice/spark/quiet.properties");
        }
        command.addAll(options);
        command.addAll(List.of("-cp", ClassArchive.join(classPath())));
        command.addAll(
                submits
                        ? List.of(
                                "org.apache.spark.deploy.SparkSubmit",
                                "--class",
                                mainClass,
                                Home.SPARK_JAR.path().toString())
                        : List.of(mainClass));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(ConnectionOptions.environment(entry));
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        return builder;
    }

    /** Runs the load job on this terminal, and returns its exit status. */
    public int load(Server entry, List<String> arguments) throws IOException, InterruptedException {
        return withOption("-Dsluice.progress=" + Boolean.getBoolean("sluice.terminal.err"))
                .run(entry, LOAD_MAIN, arguments, ProcessBuilder::inheritIO);
    }

    /** Runs a job, and reads the JSON that it prints. */
    public <T> T ask(Server entry, String mainClass, List<String> arguments, Class<T> result)
            throws IOException, InterruptedException {
        Path output = Files.createTempFile("sluice", ".json");
        try {
            if (run(entry, mainClass, arguments, job -> job.inheritIO().redirectOutput(output.toFile())) != 0) {
                throw new SluiceException("the Spark job failed");
            }
            return Json.read(Files.readString(output), result);
        } finally {
            Files.delete(output);
        }
    }

    private static List<String> tuning() {
        // On few cores one collector thread is enough, and that collector need not copy a large array at all.
        List<String> tuning = new ArrayList<>(
                Runtime.getRuntime().availableProcessors() <= FEW_CORES
                        ? List.of("-XX:+UseSerialGC", "-XX:PretenureSizeThreshold=4m")
                        : List.of("-XX:+UseParallelGC"));
        tuning.addAll(List.of(
                // Keeps the optimizing compiler off Spark's start-up code; the hot loops still get there at once.
                "-XX:Tier4InvocationThreshold=50000",
                "-XX:Tier4MinInvocationThreshold=6000",
                "-XX:Tier4CompileThreshold=60000",
                // The buffers live long and are most of the heap, so the young space is small.
                "-Xmn" + heapMegabytes() / 16 + "m",
                "-XX:InitialRAMPercentage=100",
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+UseTransparentHugePages"));
        return tuning;
    }

    /** What lets each core fill its largest buffer, but at most half the machine's memory, and at least two gigabytes. */
    private static long heapMegabytes() {
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() >> 20;
        return Math.max(2048, Math.min(1600L * Runtime.getRuntime().availableProcessors(), memory / 2));
    }
}
