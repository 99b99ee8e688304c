package io.sluice.core.commit;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.HttpException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/** Takes one load through the protocol. It keeps no state of its own, so any process can take over from another. */
public record Committer(Load load, Credentials account) implements Serializable {
    public ReceiveClient node(int position) {
        return new ReceiveClient(load.nodes().get(position).receiveUrl(), account);
    }

    public void begin() {
        // The first node goes first: no other may know a load that cannot be decided, and a used id stops here.
        node(0).begin(load, 0);
        try {
            Parallel.forEach(positions(1), position -> node(position).begin(load, position));
        } catch (SluiceException e) {
            throw abandon(e);
        }
    }

    /**
     * Makes exactly these parts visible.
     *
     * @throws CommitPendingException if the load is, or may be, committed; after any other failure nothing was loaded
     */
    public Decision commit(List<StagedPart> parts) {
        Decision proposal = new Decision(true, parts);
        try {
            Parallel.forEach(positions(0), position -> node(position).prepare(load.id(), proposal));
        } catch (SluiceException e) {
            throw abandon(e);
        }
        Decision standing;
        try {
            standing = node(0).decide(load.id(), proposal);
        } catch (SluiceException e) {
            throw new CommitPendingException(load, "may be committed", e);
        }
        finish(standing);
        if (!standing.commit()) {
            throw new SluiceException("load " + load.id() + " was aborted by someone else; nothing was loaded");
        }
        return standing;
    }

    /** Aborts the load unless it is decided, carries out the decision that stands, and returns it. */
    public Decision settle() {
        Decision standing = node(0).decide(load.id(), Decision.ABORT);
        finish(standing);
        return standing;
    }

    /** For a driver that has not proposed to commit. Leftovers on a node that is down wait for {@link #settle}. */
    public SluiceException abandon(SluiceException cause) {
        SluiceException failure = new SluiceException(cause.getMessage() + "; nothing was loaded", cause);
        try {
            settle();
        } catch (SluiceException e) {
            failure.addSuppressed(e);
        }
        return failure;
    }

    private void finish(Decision decision) {
        Parallel.forEach(positions(0), position -> {
            try {
                node(position).finish(load.id(), decision);
            } catch (SluiceException e) {
                if (decision.commit()) {
                    throw new CommitPendingException(load, "is committed, but not yet attached on every shard", e);
                }
                if (!(e instanceof HttpException refusal) || refusal.status() != HttpException.NOT_FOUND) {
                    throw e; // a node that never heard of the load has nothing to delete
                }
            }
        });
    }

    private List<Integer> positions(int first) {
        return IntStream.range(first, load.nodes().size()).boxed().toList();
    }
}
