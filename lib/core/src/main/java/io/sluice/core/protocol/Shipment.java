package io.sluice.core.protocol;

import java.io.Serializable;

/**
 * What one upload holds: rows of one partition for one node.
 *
 * @param node a position in {@link Load#nodes}
 * @param replaced how many more rows were read, and left out for a later version
 * @param repeatsKeys whether two rows may have the same sorting key
 */
public record Shipment(int node, String partitionId, long rows, long replaced, boolean repeatsKeys)
        implements Serializable {
    public Shipment {
        Names.partitionId(partitionId);
    }

    public long inputRows() {
        return rows + replaced;
    }
}
