package io.sluice.cli.workload;

import io.sluice.analysis.Choices;
import io.sluice.bridge.Datasets;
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
import java.util.stream.Stream;

/** The analyses on the reference table, and then one funnel as the table's state changes. */
public final class QueryBench {
    private static final int CLIENTS = 8;
    private static final int UNMERGED_INSERTS = 20;

    private static final List<String> COLUMNS =
            Stream.concat(Workload.COLUMNS.stream(), Stream.of("city", "page")).toList();

    public record Result(Shape shape, long rows, String name, double engineMillis, double sluiceMillis) {}

    public enum Case {
        FUNNEL,
        RANDOM_STEPS,
        STRICT_ORDER,
        TIME_TO_CONVERT,
        BY_CITY,
        BY_PAGE,
        HOLD,
        ANY_ORDER,
        STEP_WINDOWS,
        EXCLUSIONS,
        OPTIONAL_STEPS,
        ENTRY_UNIT,
        USERS,
        FILTERED,
        RETENTION,
        COHORTS,
        PATHS,
        TOP_PATHS,
        TREND,
        SUMS,
        UDF,
        PATHS_UDF,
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

    public List<Result> run(Set<Case> cases) {
        events.createTable();
        events.insertMerged();
        add("user, time and event", List.of());
        add("with six more columns", COLUMNS);
        results.add(race.run("first after dataset add", 1, round -> Question.checkout(900)));
        cases.stream().sorted().forEach(this::run);
        new Datasets(events.entry()).drop(events.table());
        return results.stream()
                .map(result -> new Result(
                        events.shape(), events.rows(), result.name(), result.engineMillis(), result.sluiceMillis()))
                .toList();
    }

    private void run(Case which) {
        String name = Choices.label(which).replace('_', ' ');
        switch (which) {
            case FUNNEL -> warm(name, Question::checkout);
            case RANDOM_STEPS ->
                warm(name, round -> Question.randomFunnel(new Random(events.seed() * 1_000_003 + round), round));
            case STRICT_ORDER -> warm(name, Question::strictOrder);
            case TIME_TO_CONVERT -> warm(name, Question::timed);
            case BY_CITY -> warm(name, round -> Question.by("city", round));
            case BY_PAGE -> warm(name, round -> Question.by("page", round));
            case HOLD -> warm(name, Question::hold);
            case ANY_ORDER -> warm(name, Question::anyOrder);
            case STEP_WINDOWS -> warm(name, round -> Question.beyondEngine("step_windows = 600", round));
            case EXCLUSIONS -> warm(name, round -> Question.beyondEngine("exclusions = $$event = 'refund'$$", round));
            case OPTIONAL_STEPS -> warm(name, round -> Question.beyondEngine("optional_steps = 2", round));
            case ENTRY_UNIT -> warm(name, round -> Question.beyondEngine("entry_unit = 'day'", round));
            case USERS -> warm(name, Question::users);
            case COHORTS -> warm(name, Question::cohorts);
            case TOP_PATHS -> warm(name, Question::topPaths);
            case SUMS -> warm(name, Question::sums);
            case PATHS_UDF -> warm(name, Question::pathsUdf);
            case FILTERED -> warm(name, Question::filtered);
            case RETENTION -> warm(name, Question::retention);
            case PATHS -> warm(name, Question::paths);
            case TREND -> warm(name, Question::trend);
            case UDF -> warm(name, Question::udf);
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
                        COLUMNS);
                warm(name, Question::checkout);
            }
            case UNORDERED -> {
                events.createTable();
                events.everywhere(
                        "CREATE OR REPLACE TABLE %s AS %1$s ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (event, ts)"
                                .formatted(events.localTable()));
                events.insertMerged();
                add("ordered by event and time", COLUMNS);
                warm("not ordered by user", Question::checkout);
            }
        }
    }

    private void warm(String name, IntFunction<Question> questions) {
        race.warmUp(warmUp, questions);
        QueryRace.Result result = race.run(name, rounds, questions);
        System.err.printf(
                Locale.ROOT, "%s: %.0f ms against %.0f%n", name, result.sluiceMillis(), result.engineMillis());
        results.add(result);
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
                "dataset add, %,d rows of %s, %s: %.1f s, %.1f bytes a row",
                events.rows(),
                events.shape().table(),
                what,
                clock.get().wallSeconds(),
                (double) bytes / events.rows()));
    }
}
