package io.sluice.core.commit;

import java.io.Serializable;

/**
 * An uploaded part.
 *
 * @param node a position in {@link Load#nodes}
 * @param upload a token that no other attempt has used
 */
public record StagedPart(int node, String upload, String partitionId, long rows, long bytes) implements Serializable {
    public StagedPart {
        Names.token(upload);
        Names.partitionId(partitionId);
    }
}
