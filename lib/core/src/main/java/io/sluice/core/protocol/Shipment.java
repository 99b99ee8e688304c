package io.sluice.core.protocol;

import java.io.Serializable;

/**
 * What one upload holds: rows of one partition for one node.
 *
 * @param node a position in {@link Load#nodes}
 * @param repeatsKeys whether two rows may have the same sorting key
 */
public record Shipment(int node, String partitionId, long rows, boolean repeatsKeys) implements Serializable {
    public Shipment {
        Names.partitionId(partitionId);
    }
}
