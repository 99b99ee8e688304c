package io.sluice.rebalance.run;

import io.sluice.core.SluiceException;

/**
 * How hard a run may press. It is kept in the journal, so that a resumed run keeps to it.
 *
 * @param bytesPerSecond over all moves; 0 for no limit
 * @param movesPerNode how many a node sends at once, and how many it receives
 * @param mutationSkewSeconds how long a mutation that one shard has may take to reach another
 */
public record Pace(long bytesPerSecond, int movesPerNode, long mutationSkewSeconds) {
    public static final Pace DEFAULT = new Pace(0, 2, 600);

    public Pace {
        if (movesPerNode < 1 || movesPerNode > 64) {
            throw new SluiceException("a node can take 1 to 64 moves at once, not " + movesPerNode);
        }
    }
}
