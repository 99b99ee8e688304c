package io.sluice.cli;

import io.sluice.cli.local.Services;
import io.sluice.cli.workload.AudienceRace;
import io.sluice.cli.workload.DorisRace;
import io.sluice.cli.workload.LoadRace;
import io.sluice.cli.workload.QueryBench;
import io.sluice.cli.workload.RebalanceRace;
import io.sluice.cli.workload.Shape;
import io.sluice.cli.workload.Workload;
import io.sluice.command.Units;
import io.sluice.core.SluiceException;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "bench",
        description = "Time Sluice beside its peers on a temporary sandbox, and check that the results are equal.",
        footer = "%nExample: sluice bench load --rows 2000000",
        subcommands = GpuBenchCommand.class)
final class BenchCommand {
    /** What the benchmarks share. */
    static final class Setup {
        @Option(names = "--shards", paramLabel = "N", description = "Default: 1.")
        int shards = 1;

        @Option(names = "--seed", paramLabel = "N", description = "For the rows. Default: 1.")
        long seed = 1;

        Sandbox start(long rows, int repeats) {
            if (rows < 1 || repeats < 1) {
                throw new SluiceException("a benchmark needs at least one row and one run");
            }
            Sandbox sandbox = Sandbox.temporary(shards);
            Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
            Services.start(sandbox);
            return sandbox;
        }
    }

    @Command(
            name = "load",
            footer = "%nExample: sluice bench load --rows 2000000 --ways insert,sluice",
            description = "Load tables from Parquet in each way.")
    void load(
            @Mixin Setup setup,
            @Mixin ReportOptions report,
            @Option(names = "--rows", paramLabel = "N", description = "Default: 10 to 50 million, by shape.") @Nullable
                    Long rows,
            @Option(
                            names = "--shapes",
                            split = ",",
                            paramLabel = "SHAPE",
                            defaultValue = "events",
                            description = "Of ${COMPLETION-CANDIDATES}. Default: events.")
                    List<Shape> shapes,
            @Option(
                            names = "--stage-dir",
                            paramLabel = "URI",
                            description = "For the staged way. Default: a local directory.")
                    Optional<String> stageDirectory,
            @Option(
                            names = "--runs",
                            paramLabel = "N",
                            defaultValue = "3",
                            description = "Medians of this many. Default: 3.")
                    int runs,
            @Option(
                            names = "--ways",
                            split = ",",
                            paramLabel = "WAY",
                            description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
                    @Nullable
                    List<LoadRace.Way> ways)
            throws IOException, InterruptedException {
        Sandbox sandbox = setup.start(rows == null ? 1 : rows, runs);
        List<LoadRace.Result> results = new ArrayList<>();
        for (Shape shape : shapes) {
            Workload workload =
                    new Workload(sandbox, "bench", shape, rows == null ? shape.usualRows : rows, setup.seed);
            results.addAll(new LoadRace(workload, stageDirectory)
                    .run(ways == null ? List.of(LoadRace.Way.values()) : ways, runs));
        }
        report.print(
                results,
                List.of(
                        "way",
                        "shape",
                        "wall s",
                        "with start-up",
                        "Spark CPU s",
                        "server CPU s",
                        "with merges",
                        "parts"),
                result -> List.of(
                        result.way(),
                        result.shape().table(),
                        result.wallSeconds(),
                        result.processSeconds(),
                        result.sparkCpuSeconds(),
                        String.format(Locale.ROOT, "%.2f", result.serverCpuSeconds()),
                        result.serverCpuWithMergesSeconds(),
                        result.parts()));
        report.note(
                "\nAfter every load the table held the rows of the engine's own. Server CPU is ClickHouse's plus DataReceive's.");
    }

    @Command(
            name = "doris",
            footer = "%nExample: sluice bench doris --rows 5000000 --runs 1",
            description = "Send Parquet files to a stand-in for Doris, and by the official connector.")
    void doris(
            @Mixin ReportOptions report,
            @Option(names = "--rows", paramLabel = "N", defaultValue = "20000000", description = "Default: 20 million.")
                    long rows,
            @Option(names = "--shape", paramLabel = "SHAPE", defaultValue = "events", description = "Default: events.")
                    Shape shape,
            @Option(names = "--seed", paramLabel = "N", defaultValue = "1", description = "For the rows. Default: 1.")
                    long seed,
            @Option(
                            names = "--runs",
                            paramLabel = "N",
                            defaultValue = "3",
                            description = "Medians of this many. Default: 3.")
                    int runs,
            @Option(
                            names = "--ways",
                            split = ",",
                            paramLabel = "WAY",
                            description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
                    @Nullable
                    List<DorisRace.Way> ways)
            throws IOException, InterruptedException {
        report.print(
                new DorisRace(new Workload(new Setup().start(rows, runs), "bench", shape, rows, seed))
                        .run(ways == null ? List.of(DorisRace.Way.values()) : ways, runs),
                List.of("way", "wall s", "Spark CPU s"),
                result -> List.of(result.way(), result.wallSeconds(), result.sparkCpuSeconds()));
        report.note(
                "\nEvery load committed all rows. The stand-in only counts them, so Doris's own work is not in these times.");
    }

    @Command(
            name = "rebalance",
            footer = "%nExample: sluice bench rebalance --rows 5000000",
            description = "Go from three shards to four, and by INSERT ... SELECT FROM remote().")
    void rebalance(
            @Mixin ReportOptions report,
            @Option(names = "--rows", paramLabel = "N", defaultValue = "20000000", description = "Default: 20 million.")
                    long rows,
            @Option(names = "--seed", paramLabel = "N", defaultValue = "1", description = "For the rows. Default: 1.")
                    long seed,
            @Option(
                            names = "--runs",
                            paramLabel = "N",
                            defaultValue = "3",
                            description = "Medians of this many. Default: 3.")
                    int runs,
            @Option(names = "--whole-only", description = "Leave out the cases that split by key.") boolean wholeOnly) {
        report.note(RebalanceRace.planLargeCluster(seed));
        Setup setup = new Setup();
        setup.shards = 4;
        report.print(
                new RebalanceRace(
                                new Workload(setup.start(rows, runs), "bench", Shape.EVENTS, rows, seed),
                                runs,
                                report::note)
                        .run(!wholeOnly),
                List.of("case", "moves", "moved", "engine s", "Sluice s", "times faster", "gap p99 ms", "CV"),
                result -> List.of(
                        result.name(),
                        result.moves(),
                        Units.bytes(result.bytes()),
                        String.format(Locale.ROOT, "%.2f", result.engineSeconds()),
                        String.format(Locale.ROOT, "%.2f", result.sluiceSeconds()),
                        result.engineSeconds() / result.sluiceSeconds(),
                        result.gapMillis(),
                        String.format(Locale.ROOT, "%.3f", result.cv())));
        report.note("\nAfter every run the table had the same rows, and by key each was on its shard.");
    }

    @Command(
            name = "audience",
            footer = "%nExample: sluice bench audience --users 10000000",
            description = "Build tags and ask about audiences, and by SQL over the wide table.")
    void audience(
            @Mixin ReportOptions report,
            @Option(
                            names = "--users",
                            paramLabel = "N",
                            defaultValue = "100000000",
                            description = "Default: 100 million.")
                    long users,
            @Option(names = "--seed", paramLabel = "N", defaultValue = "1", description = "For the rows. Default: 1.")
                    long seed,
            @Option(
                            names = "--queries",
                            paramLabel = "N",
                            defaultValue = "15",
                            description = "Medians of this many. Default: 15.")
                    int queries)
            throws IOException, InterruptedException {
        Workload events = new Workload(new Setup().start(users, queries), "bench", Shape.EVENTS, users / 2 + 1, seed);
        report.print(
                new AudienceRace(events, users, queries, report::note).run(),
                List.of("case", "in", "peer", "Sluice", "times less"),
                result -> List.of(
                        result.name(), result.unit(), result.peer(), result.sluice(), result.peer() / result.sluice()));
        report.note("\nThe counts, breakdowns and bitmaps' sizes equalled the engine's.");
    }

    @Command(
            name = "query",
            footer = "%nExample: sluice bench query --rows 10000000",
            description = "Ask for analyses through the views, and by the engine's own SQL.")
    void query(
            @Mixin Setup setup,
            @Mixin ReportOptions report,
            @Option(names = "--rows", paramLabel = "N", defaultValue = "50000000", description = "Default: 50 million.")
                    long rows,
            @Option(
                            names = "--queries",
                            paramLabel = "N",
                            defaultValue = "7",
                            description = "Medians of this many. Default: 7.")
                    int queries,
            @Option(
                            names = "--warm-up",
                            paramLabel = "N",
                            defaultValue = "30",
                            description = "Untimed queries before each case. Default: 30.")
                    int warmUp,
            @Option(
                            names = "--cases",
                            split = ",",
                            paramLabel = "CASE",
                            description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
                    @Nullable
                    Set<QueryBench.Case> cases) {
        Workload events = new Workload(setup.start(rows, queries), "bench", Shape.EVENTS, rows, setup.seed);
        System.err.println("Generating and merging the table");
        report.print(
                new QueryBench(events, queries, warmUp, report::note)
                        .run(cases == null ? Set.of(QueryBench.Case.values()) : cases),
                List.of("query", "engine ms", "Sluice ms", "times faster"),
                result -> List.of(
                        result.name(),
                        result.engineMillis(),
                        result.sluiceMillis(),
                        result.engineMillis() / result.sluiceMillis()));
        report.note("\nEvery pair of answers was equal.");
    }
}
