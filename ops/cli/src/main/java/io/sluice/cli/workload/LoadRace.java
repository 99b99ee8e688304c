package io.sluice.cli.workload;

import io.sluice.cli.local.LocalSpark;
import io.sluice.cli.local.Services;
import io.sluice.command.LoadSummary;
import io.sluice.command.Timing;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Loads the same Parquet files in several ways, taking turns. Merges are held during each load, and timed after it. */
public final class LoadRace {
    private static final String CONTENT =
            "SELECT count(), sum(cityHash64(app_id, user_id, toUInt32(ts), event, page, platform, city,"
                    + " session_id, duration_ms, ifNull(toString(amount), ''), url, props)) FROM ";

    public enum Way {
        INSERT("INSERT ... FROM file()"),
        SLUICE("sluice load"),
        SINK("Sluice DataFrame sink"),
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
            Way way,
            double wallSeconds,
            double processSeconds,
            double sparkCpuSeconds,
            double serverCpuSeconds,
            double serverCpuWithMergesSeconds,
            long parts) {}

    private final Events events;
    private final Path files;
    private final String source;
    private final LocalSpark spark = LocalSpark.bundled().withOption("-Xmx2g");

    public LoadRace(Events events) {
        this.events = events;
        this.files = events.sandbox().directory().resolve("events");
        this.source = "file(" + Sql.literal(files + "/*.parquet") + ", Parquet)";
    }

    public List<Result> run(List<Way> ways, int runs) throws IOException, InterruptedException {
        System.err.println("Generating the files");
        events.writeParquet(files);
        List<ResultRow> expected = events.entry().query(CONTENT + source);
        List<Result> results = new ArrayList<>();
        for (int run = 1; run <= runs; run++) {
            for (Way way : ways) {
                Result result = measure(way);
                System.err.printf(
                        Locale.ROOT,
                        "run %d, %s: %.1f s, server CPU %.2f s%n",
                        run,
                        way.label,
                        result.wallSeconds(),
                        result.serverCpuSeconds());
                if (way != Way.NOOP
                        && !events.entry().query(CONTENT + events.table()).equals(expected)) {
                    throw new SluiceException("after " + way.label + " the table differs from the files");
                }
                results.add(result);
            }
        }
        return ways.stream()
                .map(way -> median(
                        results.stream().filter(result -> result.way() == way).toList()))
                .toList();
    }

    private Result measure(Way way) throws IOException, InterruptedException {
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
        return new Result(
                way, job.wallSeconds(), processSeconds, job.cpuSeconds(), loading, serverCpuSeconds() - before, parts);
    }

    private Timing load(Way way) throws IOException, InterruptedException {
        return switch (way) {
            case INSERT -> {
                Supplier<Timing> clock = Timing.start();
                Events.inserter(events.entry())
                        .execute("INSERT INTO " + events.fastestTable() + " SELECT * FROM " + source);
                yield new Timing(clock.get().wallSeconds(), 0);
            }
            case SLUICE ->
                spark.ask(
                                events.entry(),
                                LocalSpark.LOAD_MAIN,
                                List.of(
                                        "load",
                                        "--json",
                                        "--table",
                                        events.table().toString(),
                                        files.toString()),
                                LoadSummary.class)
                        .time();
            case SINK, CLIENT, NOOP ->
                spark.withJars(
                                LocalSpark.built("ops/bench-spark/target/sluice-bench-spark.jar"),
                                LocalSpark.built("ops/bench-spark/target/lib/*"))
                        .ask(
                                events.entry(),
                                "io.sluice.peers.PeerMain",
                                List.of(
                                        way.name().toLowerCase(Locale.ROOT),
                                        events.fastestTable().toString(),
                                        files.toString()),
                                Timing.class);
        };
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
                runs.get(0).way(),
                Medians.of(runs, Result::wallSeconds),
                Medians.of(runs, Result::processSeconds),
                Medians.of(runs, Result::sparkCpuSeconds),
                Medians.of(runs, Result::serverCpuSeconds),
                Medians.of(runs, Result::serverCpuWithMergesSeconds),
                (long) Medians.of(runs, Result::parts));
    }
}
