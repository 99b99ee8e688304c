package io.sluice.core.move;

import io.sluice.core.protocol.Doubt;
import io.sluice.core.topology.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one node does for a rebalance. Each step may be repeated, and is refused once a later epoch has joined. */
public interface MoveSteps {
    /**
     * @param bytes of each shard's piece, the source's own included; empty if no row has to move
     * @param stale that a part has changed, so that there is no offer
     */
    record Offer(boolean stale, Map<Integer, Long> bytes) {}

    /** @param bytesPerSecond 0 for no limit */
    record Send(int shard, Node target, long bytesPerSecond) {}

    /** @param clashes whether the node's piece ties with its other rows */
    record Check(Mark mark, boolean clashes) {}

    /**
     * @param parts under their present names
     * @param source the source as it was compared
     * @param horizons the same for each node that has a piece, by identity
     */
    record Leave(List<Mark.Part> parts, Mark source, Map<String, Mark> horizons) {}

    /**
     * @param objection why the rows must not be attached, as another node shows; or empty
     * @param force attach despite any objection
     */
    record Land(Mark horizon, String objection, boolean force) {}

    /** @param outsideMicros how much of the call passed before its DETACH began, or after its ATTACH had ended */
    record Done(boolean complete, long outsideMicros, String warning) {}

    /**
     * @param leave set on the source, once it may have detached
     * @param gone how many of its parts it has detached
     * @param returning whether it has begun to take them back
     */
    record Status(Move move, boolean source, @Nullable Leave leave, int gone, boolean returning, PieceState piece) {}

    enum PieceState {
        NONE,
        STAGED,
        ATTACHED
    }

    /** The source holds the parts' files, and makes the pieces. */
    Offer offer(Move move);

    /** The source sends a piece to its node, which verifies and syncs it. */
    void send(String move, Send send);

    Check check(String move);

    /** Not complete if a part has changed; some may then be gone. */
    Done detach(String move, Leave leave);

    Done attach(String move, Land land);

    /** The source attaches what it has detached. */
    Done restore(String move, boolean force);

    /** @param doubt an operator's word on a DETACH whose outcome is hidden */
    Optional<Status> status(String move, Doubt doubt);

    /** Deletes all that is left of the move, and lets merges go on. */
    void finish(String move);
}
