package io.sluice.cli.workload;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.sluice.command.Timing;
import io.sluice.command.Units;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.rebalance.pack.Levels;
import io.sluice.rebalance.pack.Packer;
import io.sluice.rebalance.pack.Packing;
import io.sluice.rebalance.pack.Snapshot;
import io.sluice.rebalance.plan.Goal;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.plan.Planning;
import io.sluice.rebalance.plan.Scope;
import io.sluice.rebalance.run.Pace;
import io.sluice.rebalance.run.Rebalancer;
import io.sluice.sandbox.Sandbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Goes from three shards to four, by Sluice and by the engine's own SQL, taking turns on copies of the same parts. */
public final class RebalanceRace {
    private static final String KEY = "cityHash64(user_id)";
    private static final int OLD_SHARDS = 3;

    /** Each gives a part for each day. */
    private static final int INSERTS_PER_SHARD = 10;

    private static final int LIMITED_SECONDS = 40;

    /** @param gapMillis at the 99th percentile of all the case's moves */
    public record Result(
            String name,
            long moves,
            long bytes,
            double engineSeconds,
            double sluiceSeconds,
            double gapMillis,
            double cv) {}

    private final Workload events;
    private final int runs;
    private final Consumer<String> notes;
    private final TableName master;
    private final TableName local;
    private final TableName table;
    private String content = "";

    public RebalanceRace(Workload events, int runs, Consumer<String> notes) {
        this.events = events;
        this.runs = runs;
        this.notes = notes;
        master = new TableName(events.database(), "master");
        local = new TableName("moving", "events_local");
        table = new TableName("moving", "events");
    }

    /** @param keyed whether to split by key too, which takes most of the time */
    public List<Result> run(boolean keyed) {
        fill();
        List<Result> results = new ArrayList<>(races("small parts", keyed));
        limited();
        events.everywhere("OPTIMIZE TABLE " + master + " FINAL");
        results.addAll(races("merged parts", keyed));
        return results;
    }

    private List<Result> races(String parts, boolean keyed) {
        Result whole = race(parts + ", whole", "rand()");
        return keyed ? List.of(whole, race(parts + ", by key", KEY)) : List.of(whole);
    }

    /** A hundred new shards beside four hundred that hold a year of parts whose sizes differ widely, listed shard by shard. */
    public static String planLargeCluster(long seed) {
        Random random = new Random(seed);
        Snapshot snapshot = new Snapshot(
                Collections.nCopies(500, new Snapshot.Bin(1, false, 0, Long.MAX_VALUE / 2)),
                IntStream.range(0, 1_000_000)
                        .mapToObj(part -> new Snapshot.Item(
                                part / 2500,
                                random.nextInt(365),
                                (long) (1e8 * Math.exp(2 * random.nextGaussian())),
                                true))
                        .toList(),
                365);
        Supplier<Timing> clock = Timing.start();
        Packing packing = Packer.best(List.of(Packer.values()), snapshot, Goal.USUAL_CV);
        double spread = snapshot.spread(part -> packing.places()[part]);
        long least = Levels.toReach(snapshot, Goal.USUAL_CV).bytes();
        return String.format(
                Locale.ROOT,
                "Planning 1M parts on 500 shards took %.1f s: CV %.3f, partitions' CV %.2f, %.3f times the least bytes, by %s.",
                clock.get().wallSeconds(),
                packing.cv(),
                spread,
                packing.movedBytes() / (double) least,
                packing.packer().label());
    }

    private void fill() {
        events.createTable();
        events.insert(0, events.rows());
        events.everywhere("CREATE TABLE " + master + " AS " + events.localTable());
        events.everywhere("ALTER TABLE " + master + " MODIFY SETTING max_bytes_to_merge_at_max_space_in_pool = 0");
        for (int shard = 0; shard < OLD_SHARDS; shard++) {
            for (int insert = 0; insert < INSERTS_PER_SHARD; insert++) {
                node(shard)
                        .execute("INSERT INTO %s SELECT * FROM %s WHERE %s %% %d = %d AND sipHash64(user_id) %% %d = %d"
                                .formatted(master, events.table(), KEY, OLD_SHARDS, shard, INSERTS_PER_SHARD, insert));
            }
        }
        content = content(events.table());
        events.everywhere("TRUNCATE " + events.localTable() + " SETTINGS max_table_size_to_drop = 0");
    }

    private Result race(String name, String key) {
        List<Duration> gaps = new ArrayList<>();
        List<Result> results = new ArrayList<>();
        // The first turn warms the services, as they are in a cluster that has run for a while.
        for (int run = 0; run <= runs; run++) {
            reset(key);
            Supplier<Timing> clock = Timing.start();
            Plan plan = plan();
            Rebalancer.Result moved = rebalancer().apply(plan, Pace.DEFAULT);
            double sluiceSeconds = clock.get().wallSeconds();
            verify(key);
            double cv = plan().cv().before();
            if (run > 0) {
                reset(key);
                Plan same = plan();
                clock = Timing.start();
                byEngine(same, key);
                results.add(new Result(
                        name,
                        moved.progress().moves(),
                        moved.progress().bytes(),
                        clock.get().wallSeconds(),
                        sluiceSeconds,
                        0,
                        cv));
                verify(key);
                gaps.addAll(moved.gaps());
            }
            System.err.printf(Locale.ROOT, "%s: %.2f s%n", name, sluiceSeconds);
        }

        Result last = results.getLast();
        return new Result(
                name,
                last.moves,
                last.bytes,
                Medians.of(results, Result::engineSeconds),
                Medians.of(results, Result::sluiceSeconds),
                percentileMillis(gaps, 99),
                last.cv);
    }

    private void limited() {
        reset("rand()");
        Plan plan = plan();
        long limit = Math.max(1, plan.movedBytes() / LIMITED_SECONDS);
        Supplier<Timing> clock = Timing.start();
        Rebalancer.Result moved = rebalancer()
                .apply(plan, new Pace(limit, Pace.DEFAULT.movesPerNode(), Pace.DEFAULT.mutationSkewSeconds()));
        double rate = (double) moved.progress().bytes() / clock.get().wallSeconds();
        verify("rand()");
        notes.accept(String.format(
                Locale.ROOT,
                "Under a limit of %s/s it moved %s/s, %.0f%% of it, with gaps of %.0f ms at the median and %.0f ms at p99.",
                Units.bytes(limit),
                Units.bytes((long) rate),
                100 * rate / (double) limit,
                percentileMillis(moved.gaps(), 50),
                percentileMillis(moved.gaps(), 99)));
    }

    private static double percentileMillis(List<Duration> gaps, int percent) {
        return gaps.isEmpty()
                ? 0
                : gaps.stream()
                                .sorted()
                                .toList()
                                .get(Math.ceilDiv(percent * gaps.size(), 100) - 1)
                                .toNanos()
                        / 1e6;
    }

    /** All shards at once, with every core. */
    private void byEngine(Plan plan, String key) {
        List<Integer> shards = IntStream.rangeClosed(0, OLD_SHARDS).boxed().toList();
        if (key.equals(KEY)) {
            events.everywhere("CREATE TABLE " + local + "_new AS " + local);
            Parallel.forEach(
                    shards,
                    shard -> inserter(shard)
                            .execute("INSERT INTO %s_new SELECT * FROM %s WHERE %s %% %d = %d"
                                    .formatted(
                                            local,
                                            remote(shards.subList(0, OLD_SHARDS), local.toString()),
                                            KEY,
                                            shards.size(),
                                            shard)));
            events.everywhere("EXCHANGE TABLES " + local + " AND " + local + "_new");
            events.everywhere("DROP TABLE " + local + "_new SETTINGS max_table_size_to_drop = 0");
            return;
        }
        Parallel.forEach(
                List.copyOf(plan.moves().stream()
                        .collect(groupingBy(step -> List.of(step.from(), step.to())))
                        .values()),
                steps -> {
                    int source = steps.getFirst().from() - 1;
                    List<String> parts = steps.stream()
                            .flatMap(step -> step.parts().stream())
                            .toList();
                    inserter(steps.getFirst().to() - 1)
                            .execute("INSERT INTO %s SELECT * FROM %s"
                                    .formatted(
                                            local,
                                            remote(
                                                    List.of(source),
                                                    "view(SELECT * FROM " + local + " WHERE _part IN "
                                                            + Sql.literals(parts) + ")")));
                    node(source)
                            .execute("ALTER TABLE " + local + " "
                                    + parts.stream()
                                            .map(part -> "DROP PART " + Sql.literal(part))
                                            .collect(joining(", ")));
                });
    }

    private void reset(String key) {
        events.everywhere("DROP DATABASE IF EXISTS " + local.database() + " SYNC SETTINGS max_table_size_to_drop = 0");
        events.everywhere("CREATE DATABASE " + local.database());
        events.everywhere("CREATE TABLE " + local + " AS " + master);
        events.everywhere("ALTER TABLE " + local + " ATTACH PARTITION ALL FROM " + master);
        events.everywhere("CREATE TABLE %s AS %s ENGINE = Distributed(%s, %s, %s, %s)"
                .formatted(table, local, Sandbox.CLUSTER, local.database(), local.table(), key));
    }

    private void verify(String key) {
        if (!content(table).equals(content)
                || (key.equals(KEY) && !plan().moves().isEmpty())) {
            throw new SluiceException("the table's rows have changed, or are not in place");
        }
    }

    private String content(TableName from) {
        return events.entry().value("SELECT (count(), sum(cityHash64(formatRow('RowBinary', *)))) FROM " + from);
    }

    private Plan plan() {
        return Planning.plan(Scope.find(events.entry(), access(), Goal.of(table)));
    }

    private Rebalancer rebalancer() {
        return new Rebalancer(events.entry(), access(), "sluice");
    }

    private Access access() {
        return new Access(events.entry().account(), Duration.ofMinutes(1), false);
    }

    private String remote(List<Integer> shards, String what) {
        return "remote('%s', %s, '%s', %s)"
                .formatted(
                        shards.stream()
                                .map(shard -> "127.0.0.1:"
                                        + events.sandbox().node(shard + 1).tcpPort())
                                .collect(joining(",")),
                        what,
                        Sandbox.USER,
                        Sql.literal(events.sandbox().password()));
    }

    private ClickHouse inserter(int shard) {
        return Workload.inserter(node(shard));
    }

    private ClickHouse node(int shard) {
        return events.entry().at(events.sandbox().node(shard + 1).url());
    }
}
