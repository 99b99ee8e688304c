package io.sluice.cli.workload;

import io.sluice.analysis.Choices;
import io.sluice.bridge.ShardStatus;
import io.sluice.command.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The analyses on the reference table, and then one funnel as the table's state changes. */
public final class QueryBench {
    private static final int CLIENTS = 8;
    private static final int UNMERGED_INSERTS = 20;

    public enum Case {
        FUNNEL,
        RANDOM_STEPS,
        STRICT_ORDER,
        TIME_TO_CONVERT,
        FILTERED,
        RETENTION,
        PATHS,
        TREND,
        UDF,
        EIGHT_CLIENTS,
        AFTER_INSERT,
        UNMERGED,
        UNORDERED
    }

    private final Workload events;
    private final QueryRace race;
    private final int rounds;
    private final int warmUp;
    private final Consumer<String> notes;
    private final List<QueryRace.Result> results = new ArrayList<>();

    public QueryBench(Workload events, int rounds, int warmUp, Consumer<String> notes) {
        this.events = events;
        this.race = new QueryRace(events);
        this.rounds = rounds;
        this.warmUp = warmUp;
        this.notes = notes;
    }

    public List<QueryRace.Result> run(Set<Case> cases) {
        events.createTable();
        events.insertMerged();
        add("user, time and event", List.of());
        add("with four more columns", Workload.COLUMNS);
        results.add(race.run("first after dataset add", 1, round -> Question.checkout(900)));
        cases.stream().sorted().forEach(this::run);
        return results;
    }

    private void run(Case which) {
        String name = Choices.label(which).replace('_', ' ');
        switch (which) {
            case FUNNEL -> warm(name, Question::checkout);
            case RANDOM_STEPS ->
                warm(name, round -> Question.randomFunnel(new Random(events.seed() * 1_000_003 + round), round));
            case STRICT_ORDER -> warm(name, Question::strictOrder);
            case TIME_TO_CONVERT -> warm(name, Question::timed);
            case FILTERED -> warm(name, Question::filtered);
            case RETENTION -> warm(name, Question::retention);
            case PATHS -> warm(name, Question::paths);
            case TREND -> warm(name, Question::trend);
            case UDF -> results.add(race.run(name, Math.min(3, rounds), Question::udf));
            case EIGHT_CLIENTS ->
                results.add(race.run(name, Math.min(3, rounds), CLIENTS, round -> Question.checkout(100 + round)));
            case AFTER_INSERT -> {
                afterInsert("first after 1,000 rows", 1000);
                afterInsert("first after a 1% insert", events.rows() / 100);
            }
            case UNMERGED -> {
                events.createTable();
                events.everywhere("SYSTEM STOP MERGES " + events.localTable());
                IntStream.range(0, UNMERGED_INSERTS)
                        .forEach(i ->
                                events.insert(events.rows() / UNMERGED_INSERTS * i, events.rows() / UNMERGED_INSERTS));
                add(
                        events.total("SELECT count() FROM system.parts WHERE active AND "
                                        + events.localTable().matches("table"))
                                + " unmerged parts",
                        Workload.COLUMNS);
                warm(name, Question::checkout);
            }
            case UNORDERED -> {
                events.createTable();
                events.everywhere(
                        "CREATE OR REPLACE TABLE %s AS %1$s ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (event, ts)"
                                .formatted(events.localTable()));
                events.insertMerged();
                add("ordered by event and time", Workload.COLUMNS);
                warm("not ordered by user", Question::checkout);
            }
        }
    }

    private void warm(String name, IntFunction<Question> questions) {
        System.err.println("Timing " + name);
        race.warmUp(warmUp, questions);
        results.add(race.run(name, rounds, questions));
    }

    private void afterInsert(String name, long rows) {
        results.add(race.run(name, Math.min(3, rounds), round -> {
            events.insert(events.rows() + (round + 1) * rows, rows);
            return Question.checkout(200 + round);
        }));
    }

    private void add(String what, List<String> columns) {
        Supplier<Timing> clock = Timing.start();
        long bytes = events.addDataset(columns).stream()
                .mapToLong(ShardStatus::bytes)
                .sum();
        notes.accept(String.format(
                Locale.ROOT,
                "dataset add, %s: %.1f s, %.1f bytes a row",
                what,
                clock.get().wallSeconds(),
                (double) bytes / events.rows()));
    }
}
