package io.sluice.core.commit;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Load;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Deals with a table's other runs: repeats of this load, loads that must come first, and abandoned ones. */
public record Rivals(Load load, Journal journal) {
    /** A living driver writes to the journal far more often. */
    static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    private static final Duration POLL = Duration.ofMillis(100);
    private static final int POLLS = 20;

    /** Cleans up, and returns the run with this id that has committed, finished. */
    public Optional<Outcome> beforeStart() {
        List<Journal.Run> others = others();
        for (Journal.Run run : others) {
            boolean superseded = run.load().id().equals(load.id()) && !run.committing();
            if (run.end() == null && (superseded || run.quietSeconds() > ABANDONED_AFTER.toSeconds())) {
                // An old run's node may be gone for good, which must not slow every later load.
                Committer committer = new Committer(run.load(), journal);
                Committer.quietly(() -> {
                    var unused = committer.decision();
                    committer.settle();
                });
            }
        }
        return settle(
                others.stream().filter(run -> run.load().id().equals(load.id())).toList());
    }

    /** For a run that has written that it is committing. */
    Optional<Outcome> beforeCommit() {
        return settle(
                others().stream().filter(run -> load.mustFollow(run.load())).toList());
    }

    private List<Journal.Run> others() {
        return journal.relevantTo(load.id()).stream()
                .filter(run -> !run.load().run().equals(load.run()))
                .toList();
    }

    /** A run that has not begun to commit will see this one when it does. */
    private Optional<Outcome> settle(List<Journal.Run> runs) {
        for (Journal.Run run : runs) {
            Decision end = run.end();
            Optional<Outcome> outcome = end != null
                    ? Optional.of(new Outcome(run.load(), end, List.of()))
                    : run.committing() ? settle(run) : Optional.empty();
            if (run.load().id().equals(load.id())
                    && outcome.filter(known -> known.decision().commit()).isPresent()) {
                return outcome;
            }
        }
        return Optional.empty();
    }

    private Optional<Outcome> settle(Journal.Run run) {
        Committer other = new Committer(run.load(), journal);
        try {
            if (!load.conflictsWith(run.load())
                    && journal.access()
                            .retry()
                            .call(other::decision)
                            .filter(Decision::commit)
                            .isEmpty()) {
                return Optional.empty();
            }
            // Its own driver gets a moment. Two that wait for each other wait unequally long, so that one goes on.
            int polls = run.quietSeconds() > 10
                    ? 0
                    : POLLS * (load.run().compareTo(run.load().run()) > 0 ? 2 : 1);
            for (int poll = 0;
                    poll < polls
                            && others().stream().anyMatch(now -> now.load().equals(run.load()) && now.end() == null);
                    poll++) {
                Parallel.sleep(POLL);
            }
            Decision standing = other.decide(Decision.ABORT);
            if (standing.commit()) {
                return Optional.of(other.finish(standing, Doubt.UNKNOWN));
            }
            Committer.quietly(other::settle);
            return Optional.empty();
        } catch (CommitPendingException e) {
            throw e;
        } catch (SluiceException e) {
            throw new CommitPendingException(run.load(), "may be committed", e);
        }
    }
}
