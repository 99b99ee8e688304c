package io.sluice.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.sluice.command.ConnectionOptions;
import io.sluice.command.CsvDialect;
import io.sluice.command.Units;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.sql.TableName;
import io.sluice.doris.Frontend;
import io.sluice.doris.routine.Batching;
import io.sluice.doris.routine.JobStatus;
import io.sluice.doris.routine.NewJob;
import io.sluice.doris.routine.RoutineLoads;
import io.sluice.doris.routine.Sample;
import io.sluice.doris.routine.Tuner;
import io.sluice.doris.table.DorisColumn;
import io.sluice.doris.table.Mapping;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "routine-load",
        description = "Create, watch and tune Doris's loads from Kafka.",
        footer = "%nExample: sluice doris routine-load status --database db",
        subcommands = RoutineLoadCommand.Create.class)
final class RoutineLoadCommand {
    private static final int WINDOW_BATCHES = 4;

    @Command(
            name = "create",
            footer =
                    "%nExample: sluice doris routine-load create clicks --table db.events --brokers kafka:9092 --topic clicks --start beginning",
            description = "Start a job that drops no row in silence, in batches of 30 seconds.")
    static final class Create implements Callable<Integer> {
        @Mixin
        private ConnectionOptions connection;

        @Parameters(paramLabel = "JOB")
        private String name;

        @Option(names = "--table", required = true, paramLabel = "DB.TABLE")
        private String table;

        @Option(names = "--brokers", required = true, paramLabel = "HOST:PORT,...")
        private String brokers;

        @Option(names = "--topic", required = true, paramLabel = "NAME")
        private String topic;

        @Option(
                names = "--start",
                required = true,
                paramLabel = "WHERE",
                description = "beginning, end, or a time in Doris's zone.")
        private String start;

        @Option(
                names = "--csv",
                split = ",",
                paramLabel = "FIELD",
                description = "The fields of CSV messages, with _ for one to skip. Default: JSON objects.")
        private List<String> fields = new ArrayList<>();

        @Option(
                names = "--keys",
                split = ",",
                paramLabel = "KEY",
                description = "The keys of JSON messages that --derive reads, and that are no columns.")
        private List<String> keys = new ArrayList<>();

        @Option(names = "--separator", paramLabel = "TEXT", description = "For CSV. Default: a comma.")
        private String separator = ",";

        @Option(
                names = "--derive",
                paramLabel = "COLUMN=SQL",
                description = "Compute a column, such as uv=hll_hash(user_id).")
        private Map<String, String> derived = new LinkedHashMap<>();

        @Option(
                names = "--kafka-config",
                paramLabel = "FILE",
                description = "Properties for librdkafka, such as sasl.password.")
        private @Nullable Path kafkaConfig;

        @Option(names = "--dry-run", description = "Only print the statement.")
        private boolean dry;

        @Override
        public Integer call() {
            NewJob job =
                    new NewJob(name, TableName.parse(table), brokers, topic, start, fields, separator, keys, kafka());
            try (Frontend frontend = new Frontend(connection.doris(), DorisCommand.SILENCE)) {
                Mapping mapping = Mapping.of(DorisColumn.read(frontend, job.table()), derived);
                if (!dry) {
                    job.create(frontend, mapping);
                }
                System.out.println(job.shown(mapping) + ";");
            }
            return 0;
        }

        private Map<String, String> kafka() {
            Properties properties = new Properties();
            if (kafkaConfig != null) {
                try (BufferedReader text = Files.newBufferedReader(kafkaConfig)) {
                    CsvDialect.skipByteOrderMark(text);
                    properties.load(text);
                } catch (IOException e) {
                    throw new SluiceException("cannot read " + kafkaConfig + " as UTF-8 text: " + e, e);
                }
            }
            return properties.stringPropertyNames().stream().collect(toMap(key -> key, properties::getProperty));
        }
    }

    @Command(
            name = "status",
            description = "Show each job's rate, lag and errors.",
            footer = "%nExample: sluice doris routine-load status --database db --window 2m")
    void status(
            @Mixin ConnectionOptions connection,
            @Mixin ReportOptions report,
            @Option(names = "--database", required = true, paramLabel = "DB") String database,
            @Option(
                            names = "--window",
                            paramLabel = "TIME",
                            converter = Units.Time.class,
                            description = "Measure the rate for so long. Default: the mean of a job's life.")
                    @Nullable
                    Duration window) {
        record Line(JobStatus job, double rowsPerSecond) {}
        try (Frontend frontend = new Frontend(connection.doris(), DorisCommand.SILENCE)) {
            RoutineLoads loads = new RoutineLoads(frontend, database);
            Map<String, Long> before = loads.all().stream().collect(toMap(JobStatus::name, JobStatus::loadedRows));
            Parallel.sleep(window == null ? Duration.ZERO : window);
            List<Line> lines = loads.all().stream()
                    .map(job -> new Line(
                            job,
                            window == null || window.isZero()
                                    ? job.meanRowsPerSecond()
                                    : (job.loadedRows() - before.getOrDefault(job.name(), 0L))
                                            / (double) window.toSeconds()))
                    .toList();
            report.print(
                    lines,
                    List.of(
                            "job",
                            "table",
                            "state",
                            window == null ? "mean rows/s" : "rows/s",
                            "lag",
                            "loaded",
                            "bad rows",
                            "failed tasks"),
                    line -> List.of(
                            line.job.name(),
                            line.job.table(),
                            line.job.state(),
                            line.rowsPerSecond,
                            line.job.lag(),
                            line.job.loadedRows(),
                            line.job.errorRows(),
                            line.job.abortedTasks()));
            lines.stream()
                    .map(Line::job)
                    .filter(job -> !job.runs()
                            || !job.reason().isEmpty()
                            || !job.errorUrls().isEmpty())
                    .forEach(
                            job -> report.note("\n" + (job.name() + ": " + job.reason() + " " + job.errorUrls()).strip()
                                    + (job.runs() ? "" : "\nTo go on: " + loads.resumption(job.name()))));
        }
    }

    @Command(
            name = "tune",
            description = "Watch a job, and propose its batching for a rate.",
            footer = "%nExample: sluice doris routine-load tune db.clicks --target 200000 --apply")
    void tune(
            @Mixin ConnectionOptions connection,
            @Mixin ReportOptions report,
            @Parameters(paramLabel = "DB.JOB") String name,
            @Option(
                            names = "--target",
                            paramLabel = "ROWS",
                            defaultValue = "0",
                            description = "Rows a second. Default: enough to catch up.")
                    long target,
            @Option(
                            names = "--window",
                            paramLabel = "TIME",
                            converter = Units.Time.class,
                            description = "Default: four batches, and at least a minute.")
                    @Nullable
                    Duration window,
            @Option(names = "--apply", description = "Pause the job, alter it and resume it.") boolean applies) {
        TableName job = TableName.parse(name);
        try (Frontend frontend = new Frontend(connection.doris(), DorisCommand.SILENCE)) {
            RoutineLoads loads = new RoutineLoads(frontend, job.database());
            Duration watched = window != null
                    ? window
                    : Duration.ofSeconds(Math.max(
                            60,
                            WINDOW_BATCHES
                                    * loads.status(job.table()).batching().seconds()));
            System.err.println("Watching for " + Units.time(watched));
            Sample sample = loads.watch(job.table(), watched);
            Tuner.Proposal proposal = Tuner.propose(sample, (double) target);
            boolean changes = !proposal.batching().equals(sample.batching());
            if (applies && changes) {
                loads.apply(job.table(), proposal.batching());
            }
            report.print(
                    Map.of("sample", sample, "proposal", proposal, "applied", applies && changes),
                    String.format(
                            Locale.ROOT,
                            "Loading %,.0f rows/s of %,.0f that arrive, with a lag of %,d%n%n%s%n%n%s%s",
                            sample.rowsPerSecond(),
                            sample.arrivingRowsPerSecond(),
                            sample.lag(),
                            ReportOptions.table(
                                    List.of("", "seconds", "rows", "size", "tasks"),
                                    List.of(row("now", sample.batching()), row("proposed", proposal.batching()))),
                            proposal.reasons().stream()
                                    .map(reason -> "- " + reason + "\n")
                                    .collect(joining()),
                            !changes
                                    ? "Nothing to change"
                                    : applies ? "Applied, and the job runs again" : "To make the change, add --apply"));
        }
    }

    private static List<Object> row(String label, Batching batching) {
        return List.of(label, batching.seconds(), batching.rows(), Units.bytes(batching.bytes()), batching.tasks());
    }
}
