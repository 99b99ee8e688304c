package io.sluice.cli.workload;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.analysis.Choices;
import io.sluice.cli.local.Home;
import io.sluice.cli.local.LocalSpark;
import io.sluice.cli.local.Services;
import io.sluice.command.FileFormat;
import io.sluice.command.LoadSummary;
import io.sluice.command.Timing;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ResultRow;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Loads the same files in several ways, taking turns. Merges are held during each load, and timed after it. */
public final class LoadRace {

    public enum Way {
        INSERT("INSERT ... FROM file()"),
        SLUICE("sluice load"),
        SUBMIT("spark-submit"),
        STAGED("sluice load --stage-dir"),
        ROUTE("sluice load --route insert"),
        SINK("Sluice DataFrame sink"),
        STREAM("Sluice streaming sink"),
        CLIENT("Spark + Java client"),
        NOOP("Spark noop sink");

        public final String label;

        Way(String label) {
            this.label = label;
        }
    }

    /**
     * @param wallSeconds and {@code sparkCpuSeconds} leave out Spark's start-up, which {@code processSeconds} includes
     */
    public record Result(
            Shape shape,
            long rows,
            String way,
            double wallSeconds,
            double processSeconds,
            double sparkCpuSeconds,
            double serverCpuSeconds,
            double serverCpuWithMergesSeconds,
            long parts) {}

    private final Workload events;
    private final FileFormat format;
    private final Path files;
    private final String stageDirectory;
    private String route = "";
    private final LocalSpark spark = LocalSpark.bundled();

    /** @param stageDirectory on any Hadoop file system; by default a local one */
    public LoadRace(Workload events, FileFormat format, Optional<String> stageDirectory) {
        this.format = format;
        this.events = events;
        this.files = events.sandbox().directory().resolve(events.shape().table());
        this.stageDirectory = stageDirectory.orElse(
                events.sandbox().directory().resolve("stage").toString());
    }

    /** @param cold whether DataReceive has had no load yet, so that its first is timed apart */
    public List<Result> run(List<Way> ways, int runs, boolean cold) throws IOException, InterruptedException {
        System.err.println("Generating the files");
        events.write(files, format);
        // This first load by the engine also warms the node.
        events.createTable();
        events.insert(files, format);
        List<List<ResultRow>> expected = events.content();
        List<Result> results = new ArrayList<>();
        if (cold && ways.contains(Way.SLUICE)) {
            results.add(measure(Way.SLUICE, ", first", expected));
        }
        for (int run = 1; run <= runs; run++) {
            for (Way way : ways) {
                results.add(measure(way, "", expected));
            }
        }
        deleteFiles();
        return results.stream()
                .collect(groupingBy(Result::way, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(LoadRace::median)
                .toList();
    }

    /** Or those of several shapes would fill the disk. */
    private void deleteFiles() throws IOException {
        try (Stream<Path> listed = Files.list(files)) {
            for (Path file : listed.toList()) {
                Files.delete(file);
            }
        }
    }

    private Result measure(Way way, String note, List<List<ResultRow>> expected)
            throws IOException, InterruptedException {
        events.createTable();
        events.everywhere("SYSTEM STOP MERGES " + events.localTable());
        double before = serverCpuSeconds();
        Supplier<Timing> process = Timing.start();
        Timing job = load(way);
        double processSeconds = process.get().wallSeconds();
        double loading = serverCpuSeconds() - before;
        long parts = events.total("SELECT count() FROM system.parts WHERE active AND "
                + events.localTable().matches("table"));
        events.everywhere("SYSTEM START MERGES " + events.localTable());
        events.awaitMerges();
        Result result = new Result(
                events.shape(),
                events.rows(),
                way.label + (way == Way.SLUICE && route.equals("insert") ? " (insert route)" : "") + note,
                job.wallSeconds(),
                processSeconds,
                job.cpuSeconds(),
                loading,
                serverCpuSeconds() - before,
                parts);
        System.err.printf(Locale.ROOT, "%s: %.1f s, server CPU %.2f s%n", result.way(), result.wallSeconds(), loading);
        if (way != Way.NOOP && !events.content().equals(expected)) {
            throw new SluiceException("after " + way.label + " the table differs from one that the engine filled");
        }
        return result;
    }

    private Timing load(Way way) throws IOException, InterruptedException {
        return switch (way) {
            case INSERT -> {
                Supplier<Timing> clock = Timing.start();
                events.insert(files, format);
                yield new Timing(clock.get().wallSeconds(), 0);
            }
            case SLUICE -> sluice(spark);
            case SUBMIT -> sluice(spark.submitting());
            case STAGED -> sluice(spark, "--stage-dir", stageDirectory);
            case ROUTE -> sluice(spark, "--route", "insert");
            case SINK, STREAM, CLIENT, NOOP ->
                spark.withJars(
                                Home.built("ops/bench-spark/target/sluice-bench-spark.jar"),
                                Home.built("ops/bench-spark/target/lib/com.clickhouse.client-v2-all.jar"))
                        .ask(
                                events.entry(),
                                "io.sluice.peers.PeerMain",
                                List.of(
                                        way.name().toLowerCase(Locale.ROOT),
                                        events.fastestTable().toString(),
                                        files.toString(),
                                        Choices.label(format)),
                                Timing.class);
        };
    }

    private Timing sluice(LocalSpark launcher, String... options) throws IOException, InterruptedException {
        List<String> arguments = Stream.concat(
                        Stream.of("load", "--json", "--table", events.table().toString(), files.toString()),
                        Stream.of(options))
                .toList();
        LoadSummary summary = launcher.ask(events.entry(), LocalSpark.LOAD_MAIN, arguments, LoadSummary.class);
        route = summary.route();
        return summary.time();
    }

    private double serverCpuSeconds() {
        Sandbox sandbox = events.sandbox();
        return sandbox.nodes().stream()
                .flatMap(node -> Stream.of(Sandbox.ENGINE, Services.RECEIVE).map(name -> sandbox.daemon(node, name)))
                .mapToDouble(daemon -> Timing.cpuSeconds(daemon.process().orElseThrow()))
                .sum();
    }

    private static Result median(List<Result> runs) {
        return new Result(
                runs.get(0).shape(),
                runs.get(0).rows(),
                runs.get(0).way(),
                Medians.of(runs, Result::wallSeconds),
                Medians.of(runs, Result::processSeconds),
                Medians.of(runs, Result::sparkCpuSeconds),
                Medians.of(runs, Result::serverCpuSeconds),
                Medians.of(runs, Result::serverCpuWithMergesSeconds),
                (long) Medians.of(runs, Result::parts));
    }
}
