package io.sluice.cli;

import io.sluice.cli.local.Services;
import io.sluice.cli.workload.AudienceRace;
import io.sluice.cli.workload.DorisRace;
import io.sluice.cli.workload.LoadRace;
import io.sluice.cli.workload.QueryBench;
import io.sluice.cli.workload.RebalanceRace;
import io.sluice.cli.workload.Shape;
import io.sluice.cli.workload.Workload;
import io.sluice.command.FileFormat;
import io.sluice.command.Units;
import io.sluice.core.SluiceException;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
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
        @Option(names = "--seed", paramLabel = "N", description = "For the rows. Default: 1.")
        long seed = 1;

        @Option(
                names = {"--runs", "--queries"},
                paramLabel = "N",
                description = "Medians of this many. Default: 3, and for queries 7.")
        private @Nullable Integer runs;

        int runs(int usual) {
            return positive(runs == null ? usual : runs);
        }

        Workload events(int shards, Shape shape, long rows) {
            return new Workload(start(shards), "bench", shape, positive(rows), seed);
        }
    }

    /** Each shape at each size. */
    static final class Tables {
        @Option(names = "--shards", paramLabel = "N", description = "Default: 1.")
        private int shards = 1;

        @Option(names = "--rows", split = ",", paramLabel = "N", description = "Default: 2 to 50 million, by shape.")
        private @Nullable List<Long> rows;

        @Option(
                names = "--shapes",
                split = ",",
                paramLabel = "SHAPE",
                description = "Of ${COMPLETION-CANDIDATES}. Default: events.")
        private List<Shape> shapes = List.of(Shape.EVENTS);

        List<Workload> start(long seed, ToLongFunction<Shape> usualRows) {
            Objects.requireNonNullElse(rows, List.<Long>of()).forEach(BenchCommand::positive);
            Sandbox sandbox = BenchCommand.start(shards);
            return shapes.stream()
                    .flatMap(shape -> Objects.requireNonNullElse(rows, List.of(usualRows.applyAsLong(shape))).stream()
                            .map(count -> new Workload(sandbox, "bench", shape, count, seed)))
                    .toList();
        }
    }

    private static final int RUNS = 3;
    private static final int QUERIES = 7;
    private static final long QUERY_ROWS = 50_000_000;

    @Command(
            name = "load",
            footer = "%nExample: sluice bench load --rows 2000000 --ways insert,sluice",
            description = "Load tables from files in each way.")
    void load(
            @Mixin Setup setup,
            @Mixin Tables tables,
            @Mixin ReportOptions report,
            @Option(
                            names = "--format",
                            paramLabel = "FORMAT",
                            defaultValue = "parquet",
                            description = "Of ${COMPLETION-CANDIDATES}. Default: parquet.")
                    FileFormat format,
            @Option(
                            names = "--stage-dir",
                            paramLabel = "URI",
                            description = "For the staged way. Default: a local directory.")
                    Optional<String> stageDirectory,
            @Option(
                            names = "--ways",
                            split = ",",
                            paramLabel = "WAY",
                            description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
                    @Nullable
                    List<LoadRace.Way> ways)
            throws IOException, InterruptedException {
        int runs = setup.runs(RUNS);
        List<LoadRace.Result> results = new ArrayList<>();
        for (Workload workload : tables.start(setup.seed, shape -> shape.usualRows)) {
            results.addAll(new LoadRace(workload, format, stageDirectory)
                    .run(ways == null ? List.of(LoadRace.Way.values()) : ways, runs, results.isEmpty()));
        }
        report.print(
                results,
                List.of(
                        "way",
                        "shape",
                        "rows",
                        "wall s",
                        "with start-up",
                        "Spark CPU s",
                        "server CPU s",
                        "with merges",
                        "parts"),
                result -> List.of(
                        result.way(),
                        result.shape().table(),
                        result.rows(),
                        String.format(Locale.ROOT, "%.2f", result.wallSeconds()),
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
            @Mixin Setup setup,
            @Mixin ReportOptions report,
            @Option(names = "--rows", paramLabel = "N", defaultValue = "20000000", description = "Default: 20 million.")
                    long rows,
            @Option(names = "--shape", paramLabel = "SHAPE", defaultValue = "events", description = "Default: events.")
                    Shape shape,
            @Option(
                            names = "--ways",
                            split = ",",
                            paramLabel = "WAY",
                            description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
                    @Nullable
                    List<DorisRace.Way> ways)
            throws IOException, InterruptedException {
        report.print(
                new DorisRace(setup.events(1, shape, rows))
                        .run(ways == null ? List.of(DorisRace.Way.values()) : ways, setup.runs(RUNS)),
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
            @Mixin Setup setup,
            @Mixin ReportOptions report,
            @Option(names = "--rows", paramLabel = "N", defaultValue = "20000000", description = "Default: 20 million.")
                    long rows,
            @Option(names = "--whole-only", description = "Leave out the cases that split by key.") boolean wholeOnly) {
        report.note(RebalanceRace.planLargeCluster(setup.seed));
        report.print(
                new RebalanceRace(setup.events(4, Shape.EVENTS, rows), setup.runs(RUNS), report::note).run(!wholeOnly),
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
            @Mixin Setup setup,
            @Mixin ReportOptions report,
            @Option(
                            names = "--users",
                            paramLabel = "N",
                            defaultValue = "100000000",
                            description = "Default: 100 million.")
                    long users)
            throws IOException, InterruptedException {
        Workload events = setup.events(1, Shape.EVENTS, (users + 1) / 2);
        report.print(
                new AudienceRace(events, users, setup.runs(QUERIES), report::note).run(),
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
            @Mixin Tables tables,
            @Mixin ReportOptions report,
            @Option(
                            names = "--warm-up",
                            paramLabel = "N",
                            defaultValue = "30",
                            description = "Untimed queries before each case, for 3 s at most. Default: 30.")
                    int warmUp,
            @Option(
                            names = "--cases",
                            split = ",",
                            paramLabel = "CASE",
                            description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
                    @Nullable
                    Set<QueryBench.Case> cases) {
        tables.shapes.stream().filter(shape -> !shape.holdsEvents()).findAny().ifPresent(shape -> {
            throw new SluiceException("the questions do not suit the shape " + shape.table());
        });
        int queries = setup.runs(QUERIES);
        report.print(
                tables.start(setup.seed, shape -> shape == Shape.EVENTS ? QUERY_ROWS : shape.usualRows).stream()
                        .flatMap(events -> new QueryBench(events, queries, warmUp, report::note)
                                .run(cases == null ? Set.of(QueryBench.Case.values()) : cases).stream())
                        .toList(),
                List.of("query", "shape", "rows", "engine ms", "Sluice ms", "times faster"),
                result -> List.of(
                        result.name(),
                        result.shape().table(),
                        result.rows(),
                        result.engineMillis(),
                        result.sluiceMillis(),
                        result.engineMillis() / result.sluiceMillis()));
        report.note("\nEvery pair of answers was equal, where the engine has the analysis.");
    }

    private static Sandbox start(int shards) {
        Sandbox sandbox = Sandbox.temporary(shards);
        Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
        Services.start(sandbox);
        return sandbox;
    }

    private static <N extends Number> N positive(N count) {
        if (count.longValue() < 1) {
            throw new SluiceException("a benchmark needs at least one row and one run");
        }
        return count;
    }
}
