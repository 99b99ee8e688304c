package io.sluice.core.protocol;

import java.util.List;

/**
 * What a node is asked to prepare.
 *
 * @param parts its own uploads that count, in the order of the input
 * @param partitions all that the load has rows for, on any node
 */
public record Share(List<StagedPart> parts, List<String> partitions) {
    public Share {
        parts = List.copyOf(parts);
        partitions =
                partitions.stream().map(Names::partitionId).distinct().sorted().toList();
    }

    public static Share of(int node, List<StagedPart> all) {
        return new Share(
                all.stream().filter(part -> part.content().node() == node).toList(),
                all.stream().map(part -> part.content().partitionId()).toList());
    }
}
