package io.sluice.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.sluice.core.Json;
import io.sluice.spark.job.SparkMain;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataTypes;

/**
 * Lets the tests in ops/cli run many jobs in one JVM with the shaded jar. Each line of input is a command as a JSON
 * array, and is answered by a line that starts with {@code @}: a JSON array of the exit status and the output.
 */
public final class SparkShell {
    private SparkShell() {}

    public static void main(String[] args) throws IOException {
        PrintStream replies = System.out;
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            ByteArrayOutputStream output = new ByteArrayOutputStream();
            System.setOut(new PrintStream(output, true, UTF_8));
            System.setErr(System.out);
            int status;
            try {
                status = run(List.of(Json.read(line, String[].class)));
            } catch (Exception | LinkageError e) {
                e.printStackTrace();
                status = 1;
            }
            replies.write(("@" + Json.write(List.of("" + status, output.toString(UTF_8))) + "\n").getBytes(UTF_8));
            replies.flush();
        }
        System.exit(0);
    }

    private static int run(List<String> command) throws Exception {
        switch (command.get(0)) {
            case "sql" ->
                command.stream()
                        .skip(1)
                        .forEach(statement ->
                                spark().sql(statement).collectAsList().forEach(System.out::println));
            case "write" -> {
                Map<String, String> options = options(command, 3);
                String format = Objects.requireNonNullElse(options.remove("format"), "sluice");
                spark().sql(command.get(1))
                        .write()
                        .format(format)
                        .mode(command.get(2))
                        .options(options)
                        .save();
            }
            case "stream" -> {
                // The source's format and schema, and then options: the source's start with "source.".
                var reader = spark().readStream().format(command.get(1));
                Map<String, String> options = options(command, 4);
                options.keySet().stream()
                        .filter(name -> name.startsWith("source."))
                        .forEach(name -> reader.option(name.substring("source.".length()), options.get(name)));
                var writer = (command.get(2).isEmpty() ? reader : reader.schema(command.get(2)))
                        .load()
                        .selectExpr(command.get(3).split(";", -1))
                        .writeStream();
                options.keySet().removeIf(name -> name.startsWith("source."));
                // Its return type differs between Spark 3 and 4.
                writer.getClass().getMethod("options", Map.class).invoke(writer, options);
                writer.format("sluice").trigger(Trigger.AvailableNow()).start().awaitTermination();
            }
            case "stop" -> spark().close();
            default -> {
                SparkSession.builder().getOrCreate().close(); // the job makes its own, with its own settings
                return SparkMain.run(command.toArray(String[]::new));
            }
        }
        return 0;
    }

    private static Map<String, String> options(List<String> command, int from) {
        return command.stream()
                .skip(from)
                .map(option -> option.split("=", 2))
                .collect(toMap(pair -> pair[0], pair -> pair[1]));
    }

    private static SparkSession spark() {
        SparkSession spark = SparkSession.builder().getOrCreate();
        spark.udf().register("fail_once_at", (UDF2<Long, Long, Long>) SparkShell::failOnceAt, DataTypes.LongType);
        return spark;
    }

    private static long failOnceAt(long value, long fatal) {
        if (value == fatal && TaskContext.get().attemptNumber() == 0) {
            throw new IllegalStateException("the first attempt fails");
        }
        return value;
    }
}
