package io.sluice.rebalance.run;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.move.Mark;
import io.sluice.core.move.Move;
import io.sluice.core.move.MoveSteps;
import io.sluice.core.move.Mutation;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.sql.Sql;
import io.sluice.rebalance.plan.Site;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Takes a move whose pieces are all staged from its source to its targets. Its caller has their nodes to itself. */
record CutOver(Crew crew, Set<Integer> takers, Pace pace, ClickHouse source) {
    sealed interface Outcome {}

    /** @param gap at most how long a reader could miss the rows */
    record Arrived(List<Mark.Part> parts, Duration gap) implements Outcome {}

    /** The parts are no longer those that were copied. */
    record Stale() implements Outcome {}

    /** Nothing has changed, and it may work later. */
    record Blocked(String reason) implements Outcome {}

    /** The parts have left, and must not be put back without the operator's word. */
    static final class Stranded extends SluiceException {
        private static final long serialVersionUID = 1;

        Stranded(HttpException cause) {
            super(cause.getMessage(), cause);
        }
    }

    Outcome attempt() {
        Move move = crew.move();
        List<MoveSteps.Check> checks =
                Parallel.map(crew.sites(), site -> crew.call(site, node -> node.check(move.id())));
        Mark own = checks.getFirst().mark();
        Optional<List<Mark.Part>> parts = Mark.current(own.parts(), move.parts());
        if (parts.isEmpty() || checks.getFirst().clashes()) {
            return new Stale();
        }
        Optional<Mutation> pending = own.pendingOn(parts.get());
        if (pending.isPresent()) {
            return new Blocked("the mutation " + pending.get().text() + " has not ended on " + crew.source());
        }
        Map<String, Mark> horizons = new HashMap<>();
        for (int i = 0; i < checks.size(); i++) {
            Site site = crew.sites().get(i);
            Mark mark = checks.get(i).mark();
            if (checks.get(i).clashes()) {
                throw new SluiceException(
                        site + " has other rows with the same keys in partition " + move.partition() + " of "
                                + move.table()
                                + ". Moved rows count as the newest, so FINAL would change; plan with --accept-final-changes to move them anyway");
            }
            Optional<Mutation> underWay = underWay(own, mark, parts.get());
            if (underWay.isPresent()) {
                return new Blocked("the mutation " + underWay.get().text() + " has reached only one of " + crew.source()
                        + " and " + site + " (see --mutation-skew)");
            }
            if (takers.contains(site.index())) {
                horizons.put(
                        site.node().identity(),
                        mark.without(i == 0 ? parts.get() : List.of()).caughtUpWith(mark));
            }
        }
        return cut(new MoveSteps.Leave(parts.get(), own.caughtUpWith(own), horizons));
    }

    /** A DELETE that finds none of the rows can do them no harm. An UPDATE may have changed what it looked for. */
    private Optional<Mutation> underWay(Mark own, Mark other, List<Mark.Part> parts) {
        // By blocks, which a part keeps when a mutation renames it.
        String rows =
                "_partition_id = %s AND toInt64(splitByChar('_', _part)[2]) <= %d AND toInt64(splitByChar('_', _part)[3]) >= %d"
                        .formatted(
                                Sql.literal(crew.move().partition()),
                                parts.getLast().last(),
                                parts.getFirst().first());
        return Skew.unmatched(own, other, pace.mutationSkewSeconds()).stream()
                .filter(mutation -> (!mutation.onlyDeletes() && own.mutations().contains(mutation))
                        || crew.driver()
                                .access()
                                .retry()
                                .call(() -> mutation.touches(source, crew.move().table(), rows)))
                .findFirst();
    }

    private Outcome cut(MoveSteps.Leave leave) {
        Move move = crew.move();
        crew.open();
        long called = System.nanoTime();
        MoveSteps.Done left = crew.call(crew.source(), node -> node.detach(move.id(), leave));
        if (!left.complete()) {
            boolean untouched = crew.call(crew.source(), node -> node.status(move.id(), Doubt.UNKNOWN))
                            .orElseThrow()
                            .gone()
                    == 0;
            if (!untouched) {
                new Settlement(crew.driver(), Overrides.NONE, true).settle(move.id(), crew.sites());
            }
            crew.close();
            return untouched
                    ? new Blocked("the parts of " + move.table() + " on " + crew.source() + " keep changing")
                    : new Stale();
        }
        long attached;
        try {
            attached = crew.attach(leave, "", false);
        } catch (HttpException e) {
            throw e.status() == HttpException.CONFLICT ? new Stranded(e) : e;
        }
        String objection = crew.objection(leave, true);
        if (!objection.isEmpty()) {
            crew.driver()
                    .warn("partition " + move.partition() + " of " + move.table() + " " + objection + " on "
                            + crew.source() + " just as rows left it for "
                            + crew.sites().subList(1, crew.sites().size())
                            + ", where they may have escaped that; check them");
        }
        crew.close();
        return new Arrived(leave.parts(), Duration.ofNanos(attached - called - 1000 * left.outsideMicros()));
    }
}
