package io.sluice.rebalance.run;

import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.commit.RebalanceJournal;
import io.sluice.core.move.MoveCounter;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.LoadLog;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Shard;
import io.sluice.rebalance.plan.Goal;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.plan.Planning;
import io.sluice.rebalance.plan.Scope;
import io.sluice.rebalance.plan.Site;
import io.sluice.rebalance.plan.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies a plan, or takes up a run that has stopped. An instance drives one run. */
public final class Rebalancer {
    /** From this round on, merges have overtaken moves twice, and a source holds them while it sends. */
    private static final int HOLDING_ROUND = 2;

    private static final int MAX_ROUNDS = 20;

    /** What the journal keeps for whoever resumes. */
    record Orders(Goal goal, Pace pace) {}

    /**
     * @param progress of the whole run
     * @param gaps of this process's moves: at most how long a reader could miss each one's rows
     * @param notes of the last plan, if that fell short of the goal
     */
    public record Result(RebalanceJournal.Progress progress, List<Duration> gaps, List<String> notes) {}

    /** The run has stopped because it was asked to. */
    public static final class Stopped extends SluiceException {
        private static final long serialVersionUID = 1;

        private Stopped(String message) {
            super(message);
        }
    }

    private final ClickHouse entry;
    private final Access access;
    private final String workDatabase;
    private final Runs runs;
    private final Halt halt = new Halt();
    private final List<Duration> gaps = Collections.synchronizedList(new ArrayList<>());
    private volatile @Nullable Driver current;
    private final Set<Node> joined = new HashSet<>();
    private boolean settled;

    public Rebalancer(ClickHouse entry, Access access, String workDatabase) {
        this.entry = entry;
        this.access = access;
        this.workDatabase = workDatabase;
        this.runs = new Runs(entry, access, workDatabase);
    }

    public Result apply(Plan plan, Pace pace) {
        Scope scope = Preflight.check(entry, access, plan);
        Runs.Found found = runs.begin(scope, Json.write(new Orders(plan.goal(), pace)));
        return drive(found, Overrides.NONE, false, driver -> move(driver, scope, pace, Optional.of(plan)));
    }

    /** @param pace changes the one that the run began with */
    public Result resume(Optional<TableName> table, UnaryOperator<Pace> pace, Overrides overrides) {
        Runs.Found found = runs.unfinished(table);
        Orders orders = Json.read(found.run().header().goal(), Orders.class);
        return drive(
                found,
                overrides,
                false,
                driver -> move(
                        driver,
                        Scope.find(entry, access, orders.goal())
                                .keeping(found.run().header().tables()),
                        pace.apply(orders.pace()),
                        Optional.empty()));
    }

    /** Undoes every move of which no piece is attached, finishes the others, and ends the run. */
    public Result rollback(Optional<TableName> table, Overrides overrides) {
        return drive(runs.unfinished(table), overrides, true, _ -> List.of());
    }

    /** From another thread. The run returns once its moves are finished or undone. */
    public void stop() {
        halt.fail(new Stopped("Stopped on request"));
    }

    public RebalanceJournal.Progress progress() {
        Driver driver = current;
        return driver == null ? RebalanceJournal.Progress.NONE : driver.progress();
    }

    /** At the rate of this process so far. */
    public Optional<Duration> timeLeft() {
        return Optional.ofNullable(current).flatMap(Driver::timeLeft);
    }

    private Result drive(
            Runs.Found found, Overrides overrides, boolean rollsBack, Function<Driver, List<String>> work) {
        try (Driver driver = Driver.take(found.journal(), found.run(), halt)) {
            current = driver;
            List<String> notes;
            try {
                settleAll(driver, found, overrides, rollsBack);
                halt.check();
                notes = work.apply(driver);
            } catch (RuntimeException e) {
                throw stopped(driver, found, e);
            }
            driver.end(rollsBack ? "rolled back" : "done");
            Parallel.forEach(
                    List.copyOf(joined),
                    node -> quietly(
                            () -> driver.client(node).end(found.run().header().tables())));
            return new Result(driver.progress(), List.copyOf(gaps), notes);
        }
    }

    /** Shuts out earlier drivers, and ends the moves that they left. */
    private void settleAll(Driver driver, Runs.Found found, Overrides overrides, boolean rollsBack) {
        List<Site> sites = found.sites();
        List<List<String>> open = join(driver, sites);
        Map<String, List<Site>> moves = new TreeMap<>();
        IntStream.range(0, sites.size())
                .forEach(i -> open.get(i)
                        .forEach(id -> moves.computeIfAbsent(id, _ -> new ArrayList<>())
                                .add(sites.get(i))));
        moves.forEach(new Settlement(driver, overrides, rollsBack)::settle);
        closeCounters(found);
        settled = true;
    }

    /** Returns each one's open moves. */
    private List<List<String>> join(Driver driver, List<Site> sites) {
        sites.forEach(site -> access.checkPrivate(site.node()));
        sites.forEach(site -> joined.add(site.node()));
        return Parallel.map(
                sites,
                site -> access.retry()
                        .call(() -> driver.client(site.node())
                                .join(driver.run().header().tables())));
    }

    private List<String> move(Driver driver, Scope scope, Pace pace, Optional<Plan> first) {
        var _ = join(driver, scope.sites());
        driver.enlist(scope.sites().stream().map(Site::node).toList());
        driver.watchOverwrites();
        boolean verifies =
                !scope.goal().drain().isEmpty() || scope.subjects().stream().anyMatch(Subject::isKeyed);
        Plan plan = first.orElseGet(() -> replan(scope));
        // A plan from a file may be old, even if it is empty.
        for (int round = 0; !plan.moves().isEmpty() || (round == 0 && verifies && first.isPresent()); round++) {
            if (round == MAX_ROUNDS) {
                throw new SluiceException(
                        "after " + MAX_ROUNDS + " rounds rows are still to move, such as "
                                + plan.moves().getFirst().parts() + " of "
                                + plan.moves().getFirst().table() + " on shard "
                                + plan.moves().getFirst().from()
                                + ". Either a writer still uses the old shards or weights, or the parts change faster than they can be copied");
            }
            driver.expect(plan.moves().stream().mapToLong(Plan.Step::bytes).sum());
            Round moves = new Round(driver, halt, scope, pace, round >= HOLDING_ROUND, gaps::add);
            moves.run(plan.moves());
            settled = !moves.hasStranded();
            halt.check();
            if (!verifies && !moves.wasOvertaken()) {
                break;
            }
            plan = replan(scope);
        }
        for (Subject subject :
                scope.subjects().stream().filter(Subject::isKeyed).toList()) {
            Parallel.forEach(
                    nodes(scope.sites().stream().map(Site::shard).toList()),
                    node -> access.retry()
                            .run(() -> new MoveCounter(node.connect(access.account()), subject.name())
                                    .setPlaced(driver.run().token())));
        }
        return plan.cv().after() > scope.goal().targetCv() ? plan.notes() : List.of();
    }

    private Plan replan(Scope scope) {
        return halt.during(() -> access.retry().call(() -> Planning.plan(scope)));
    }

    private void closeCounters(Runs.Found found) {
        Parallel.forEach(
                nodes(found.shards()),
                node -> access.retry().run(() -> {
                    new LoadLog(node.connect(access.account()), workDatabase).create();
                    for (TableName table : found.run().header().tables()) {
                        MoveCounter counter = new MoveCounter(node.connect(access.account()), table);
                        counter.create();
                        if (counter.read().open()) {
                            counter.set(new MoveCounter.Reading(Names.newToken(), false));
                        }
                    }
                }));
    }

    private SluiceException stopped(Driver driver, Runs.Found found, RuntimeException cause) {
        halt.fail(cause);
        String reason = cause instanceof SluiceException own ? own.getMessage() : cause.toString();
        if (settled) {
            quietly(() -> closeCounters(found));
        }
        quietly(() -> driver.stop(settled, reason));
        String message = reason
                + (settled ? ". No rows are in transit" : ". Rows may be in transit: safe, but missing from queries")
                + "; go on with `sluice rebalance resume`, or end the run with `rollback`";
        return cause instanceof Stopped ? new Stopped(message) : new SluiceException(message, cause);
    }

    private static List<Node> nodes(List<Shard> shards) {
        return shards.stream().flatMap(shard -> shard.live().stream()).toList();
    }

    private static void quietly(Runnable work) {
        try {
            work.run();
        } catch (SluiceException e) {
            // The outcome stands without it.
        }
    }
}
