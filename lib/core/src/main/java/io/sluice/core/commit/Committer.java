package io.sluice.core.commit;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.Participant;
import io.sluice.core.protocol.Share;
import io.sluice.core.protocol.StagedPart;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Takes one run through the protocol. It keeps no state of its own, so any process can take over from another. */
public record Committer(Load load, Journal journal) {
    public void begin() {
        try {
            // The first node goes first: no other may know a run that cannot be decided.
            on(0, Participant::begin);
        } catch (SluiceException e) {
            throw nothingLoaded(e);
        }
        try {
            journal.write(load, Journal.Event.BEGUN, load);
            Parallel.forEach(positions(1), position -> on(position, Participant::begin));
        } catch (SluiceException e) {
            throw abandon(e);
        }
    }

    /** Shows that the run is not abandoned, until the result is called. */
    public Runnable startHeartbeat() {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(Parallel.DAEMONS);
        long period = Rivals.ABANDONED_AFTER.toSeconds() / 12;
        var unused = timer.scheduleWithFixedDelay(
                () -> quietly(() -> journal.write(load, Journal.Event.ALIVE, true)), period, period, TimeUnit.SECONDS);
        return timer::shutdownNow;
    }

    /**
     * Makes exactly these parts visible, unless another run with this id has committed.
     *
     * @param input a digest of what was read
     * @throws CommitPendingException if the load is, or may be, committed; after any other failure nothing was loaded
     */
    public Outcome commit(List<StagedPart> parts, String input) {
        Optional<Outcome> earlier;
        try {
            Parallel.forEach(positions(0), position -> on(position, node -> node.prepare(Share.of(position, parts))));
            journal.write(load, Journal.Event.COMMITTING, load);
            earlier = new Rivals(load, journal).beforeCommit();
            if (earlier.isEmpty() && load.mode().overwrites()) {
                new RebalanceJournal(journal.keepers()).awaitYield(load);
            }
        } catch (SluiceException e) {
            throw abandon(e);
        }
        if (earlier.isPresent()) {
            quietly(this::settle);
            return earlier.get();
        }
        Decision standing;
        try {
            standing = decide(Decision.toCommit(
                    input,
                    parts.stream()
                            .filter(part -> !load.mirrors(part.content().node()))
                            .toList()));
        } catch (SluiceException e) {
            throw new CommitPendingException(load, "may be committed", e);
        }
        if (!standing.commit()) {
            throw abandon(new SluiceException("load " + load.id() + " was aborted by someone else"));
        }
        return finish(standing, Doubt.UNKNOWN);
    }

    /** Aborts the run unless it is decided, and carries out the decision that stands. */
    public Outcome settle() {
        return finish(decide(Decision.ABORT), Doubt.UNKNOWN);
    }

    /** For a driver that has not proposed to commit. Leftovers on a node that is down wait for {@link #settle}. */
    public SluiceException abandon(SluiceException cause) {
        quietly(this::settle);
        return cause instanceof CommitPendingException pending
                        && pending.loadId().equals(load.id())
                ? cause
                : nothingLoaded(cause);
    }

    public static SluiceException nothingLoaded(SluiceException cause) {
        return new SluiceException(cause.getMessage() + "; nothing was loaded", cause);
    }

    Decision decide(Decision proposal) {
        return journal.access().retry().call(() -> node(0).decide(proposal));
    }

    /** Asked once, since the caller may be able to do without. */
    Optional<Decision> decision() {
        return Optional.ofNullable(node(0).status().decision());
    }

    Outcome finish(Decision decision, Doubt doubt) {
        List<List<String>> warnings = Parallel.map(positions(0), position -> {
            try {
                on(position, node -> node.finish(decision, doubt));
                return decision.commit()
                        ? Copies.await(load.nodes().get(position), journal.access())
                        : List.<String>of();
            } catch (SluiceException e) {
                if (decision.commit()) {
                    throw new CommitPendingException(load, "is committed, but not yet complete on every shard", e);
                }
                if (e instanceof HttpException refusal && refusal.status() == HttpException.NOT_FOUND) {
                    return List.<String>of(); // a node that never heard of the run has nothing to delete
                }
                throw e;
            }
        });
        quietly(() -> journal.write(load, Journal.Event.ENDED, decision));
        return new Outcome(
                load, decision, warnings.stream().flatMap(List::stream).toList());
    }

    /** For work that the table's next load takes up again. */
    static void quietly(Runnable work) {
        try {
            work.run();
        } catch (SluiceException e) {
            // The journal still shows the run as not ended.
        }
    }

    private Participant node(int position) {
        return journal.access().participant(load, position);
    }

    private void on(int position, Consumer<Participant> step) {
        journal.access().retry().run(() -> step.accept(node(position)));
    }

    private List<Integer> positions(int first) {
        return IntStream.range(first, load.nodes().size()).boxed().toList();
    }
}
