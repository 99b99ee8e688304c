package io.sluice.core.stage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a table held before a load's partitions were moved into it. After a move was cut off, comparing that with the
 * table's parts tells whether it took effect.
 *
 * @param second the node's clock then
 * @param blocks the sum over all partitions of their last block number, which each INSERT raises
 * @param partitions those of the load's that had rows
 */
record Arrival(long second, long blocks, Map<String, Before> partitions) {
    record Before(long lastBlock, Set<String> hashes) {}

    static Arrival before(long second, List<TablePart> parts, Set<String> partitions) {
        Map<String, Before> old = new TreeMap<>();
        parts.stream()
                .filter(part -> partitions.contains(part.partitionId()))
                .collect(groupingBy(TablePart::partitionId))
                .forEach((id, own) -> old.put(
                        id,
                        new Before(
                                own.stream()
                                        .mapToLong(TablePart::lastBlock)
                                        .max()
                                        .orElseThrow(),
                                own.stream().map(TablePart::hash).collect(toSet()))));
        return new Arrival(second, blocks(parts), old);
    }

    static long blocks(List<TablePart> parts) {
        return parts.stream().collect(toMap(TablePart::partitionId, TablePart::lastBlock, Math::max)).values().stream()
                .mapToLong(last -> last + 1)
                .sum();
    }

    boolean hadRows(String partition) {
        return partitions.containsKey(partition);
    }

    /** Block numbers can come back after a restart, so a part that nothing has rewritten must also be a known one. */
    List<TablePart> withOldRows(String partition, List<TablePart> now) {
        Before old = partitions.get(partition);
        return now.stream()
                .filter(part -> old != null
                        && part.partitionId().equals(partition)
                        && part.firstBlock() <= old.lastBlock()
                        && (part.rewritten() || old.hashes().contains(part.hash())))
                .toList();
    }

    /** The last block number of a partition that had rows. */
    long lastBlock(String partition) {
        return requireNonNull(partitions.get(partition)).lastBlock();
    }

    /** Whether a part that arrived since may have been merged into another, and so have lost its identity. */
    boolean mayBeHidden(String partition, List<TablePart> now) {
        Before old = partitions.get(partition);
        return now.stream()
                .anyMatch(part -> part.partitionId().equals(partition)
                        && part.rewritten()
                        && (old == null || part.lastBlock() > old.lastBlock()));
    }
}
