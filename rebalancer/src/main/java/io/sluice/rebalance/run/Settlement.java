package io.sluice.rebalance.run;

import static java.util.Objects.requireNonNull;

import io.sluice.core.Parallel;
import io.sluice.core.move.MoveSteps;
import io.sluice.core.stage.NodeLoad;
import io.sluice.rebalance.plan.Site;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Ends a move from wherever it was cut off, by what its nodes say.
 *
 * <table>
 *   <caption>Where a move goes</caption>
 *   <tr><td>A piece is attached<td>Forward
 *   <tr><td>All parts have left, all pieces are staged, and no rollback has begun or is wanted<td>Forward
 *   <tr><td>Anything else<td>Back: the pieces are deleted, and then the source attaches what has left
 * </table>
 */
record Settlement(Driver driver, Overrides overrides, boolean rollsBack) {
    /** @param sites all that may know of the move */
    void settle(String id, List<Site> sites) {
        Map<Site, MoveSteps.Status> known = new LinkedHashMap<>();
        List<Optional<MoveSteps.Status>> answers = Parallel.map(
                sites,
                site -> driver.access()
                        .retry()
                        .call(() -> driver.client(site.node()).status(id, overrides.doubt())));
        IntStream.range(0, sites.size())
                .forEach(i -> answers.get(i).ifPresent(status -> known.put(sites.get(i), status)));
        Optional<Site> source = known.keySet().stream()
                .filter(site -> requireNonNull(known.get(site)).source())
                .findFirst();
        if (source.isEmpty()) {
            if (count(known, MoveSteps.PieceState.STAGED) > 0 && !overrides.force()) {
                throw NodeLoad.conflict("the source of the move " + id
                        + " knows nothing of it, so its piece in `detached` on " + known.keySet()
                        + " may be the only copy. Attach it by hand if its rows are missing; --force deletes it");
            }
            Parallel.forEach(
                    sites,
                    site -> driver.access()
                            .retry()
                            .run(() -> driver.client(site.node()).finish(id)));
            return;
        }
        MoveSteps.Status status = requireNonNull(known.get(source.get()));
        Crew crew = new Crew(
                driver,
                status.move(),
                Stream.concat(source.stream(), sites.stream().filter(site -> !site.equals(source.get())))
                        .toList());
        MoveSteps.Leave leave = status.leave();
        long attached = count(known, MoveSteps.PieceState.ATTACHED);
        boolean ready = leave != null
                && status.gone() == leave.parts().size()
                && !status.returning()
                && attached + count(known, MoveSteps.PieceState.STAGED)
                        == leave.horizons().size();
        if (attached > 0 && !ready && !overrides.force()) {
            throw NodeLoad.conflict("the move " + id + " of " + status.move().table()
                    + " is attached in part, and one of its tables has been dropped;"
                    + " --force attaches what is left of it, and deletes the source's copy");
        }
        if (leave != null && (attached > 0 || (ready && !rollsBack))) {
            List<Site> takers = known.keySet().stream()
                    .filter(site -> requireNonNull(known.get(site)).piece() != MoveSteps.PieceState.NONE)
                    .toList();
            new Crew(driver, status.move(), takers)
                    .attach(leave, attached > 0 ? "" : crew.objection(leave, false), overrides.force());
            crew.awaitCopies(_ -> {});
            crew.finish(true, leave.parts());
            driver.moved(0, Duration.ZERO);
        } else {
            crew.finish(crew.sites().subList(1, crew.sites().size()));
            crew.restore(overrides.force());
            if (status.gone() > 0) {
                new Crew(driver, status.move(), List.of(source.get())).awaitCopies(_ -> {});
            }
            crew.finish(false, leave == null || status.gone() == 0 ? List.of() : leave.parts());
        }
    }

    private static long count(Map<Site, MoveSteps.Status> known, MoveSteps.PieceState state) {
        return known.values().stream().filter(status -> status.piece() == state).count();
    }
}
