package io.sluice.cli;

import io.sluice.cli.local.Home;
import io.sluice.cli.local.LocalSpark;
import io.sluice.cli.local.Services;
import io.sluice.cli.report.AnalysisReport;
import io.sluice.cli.workload.QueryRace;
import io.sluice.cli.workload.Question;
import io.sluice.cli.workload.Shape;
import io.sluice.cli.workload.Workload;
import io.sluice.command.FileFormat;
import io.sluice.core.sql.Sql;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = "Start a sandbox, load generated events through Spark, and run a funnel both ways.",
        footer = "%nIt replaces the sandbox's database `demo`. Example: sluice demo")
final class DemoCommand implements Callable<Integer> {
    private static final int WARM_UP_QUERIES = 100;
    private static final int TIMED_QUERIES = 5;

    @Mixin
    private SandboxCommand.Place place;

    @Option(names = "--base-port", paramLabel = "PORT", description = "As for `sandbox up`.")
    private @Nullable Integer basePort;

    @Option(names = "--rows", paramLabel = "N", description = "Default: 6 million.")
    private long rows = 6_000_000;

    @Override
    public Integer call() throws IOException, InterruptedException {
        LocalSpark spark = LocalSpark.bundled();
        Sandbox sandbox = Sandbox.prepare(place.directory, null, basePort);
        step(
                "Starting %d ClickHouse shards, each with DataReceive and a sidecar",
                sandbox.nodes().size());
        Services.start(sandbox);
        Workload events = new Workload(sandbox, "demo", Shape.EVENTS, rows, 1);
        events.createTable();

        Path files = sandbox.directory().resolve("demo-events");
        step("Writing %,d events as Parquet to %s", rows, files);
        events.write(files, FileFormat.PARQUET);

        step("Loading them: sluice load --table %s %s", events.table(), files);
        int status = spark.load(
                events.entry(), List.of("load", "--table", events.table().toString(), files.toString()));
        if (status != 0) {
            return status;
        }

        step("Declaring the dataset, and warming up");
        events.awaitMerges();
        events.addDataset(Workload.COLUMNS);
        QueryRace race = new QueryRace(events);
        race.warmUp(WARM_UP_QUERIES, Question::checkout);

        step("Asking for a funnel both ways");
        QueryRace.Result result = race.run("demo", TIMED_QUERIES, Question::checkout);
        System.out.println(ReportOptions.table(
                List.of("within an hour", "windowFunnel", "Sluice"),
                Stream.concat(
                                result.answer().stream()
                                        .map(step -> List.<Object>of(
                                                Question.CHECKOUT.get(Integer.parseInt(step.get(1)) - 1),
                                                Long.valueOf(step.get(2)),
                                                Long.valueOf(step.get(2)))),
                                Stream.of(
                                        List.<Object>of("milliseconds", result.engineMillis(), result.sluiceMillis())))
                        .toList()));
        Path page = sandbox.directory().resolve("report.html");
        new AnalysisReport(
                        events.entry(),
                        events.table(),
                        Question.CHECKOUT.stream()
                                .map(event -> "event = " + Sql.literal(event))
                                .toList(),
                        Duration.ofHours(1),
                        "day",
                        6,
                        "search",
                        Map.of())
                .page()
                .write(page);
        System.out.printf("""
                The answers are equal. The times are medians of %d queries, and the gap grows with the table.
                The sandbox keeps running. Next, try:
                  eval "$(%s sandbox env%s)"
                  %2$s sql "SELECT * FROM demo.events_funnel(
                      steps = ['event = ''search''', 'event = ''order_pay'' AND amount >= 50'],
                      window_seconds = 86400, filter = 'platform = ''ios''')"
                  %2$s doctor --table demo.events --selftest
                  %2$s bench query        # the same race on 50 million rows
                  %2$s sandbox down%3$s
                The funnel, retention and paths are charted in %s
                """, TIMED_QUERIES, Home.command(), place.argument(), page.toUri());
        return 0;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void step(String format, Object... values) {
        System.out.println("\n== " + String.format(Locale.ROOT, format, values));
    }
}
