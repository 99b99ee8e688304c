package io.sluice.rebalance.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.move.Census;
import io.sluice.core.sql.Sql;
import io.sluice.core.table.Disk;
import io.sluice.core.table.PartName;
import io.sluice.core.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One table's parts on one shard. */
record Inventory(Subject subject, Site site, List<Part> parts) {
    /**
     * @param masked whether a lightweight DELETE hides some of its rows
     * @param busy whether it is being merged or mutated
     * @param plain whether it lies on a disk whose files can be read
     */
    record Part(
            String name,
            String partition,
            long rows,
            long bytes,
            long ageSeconds,
            boolean masked,
            boolean busy,
            boolean plain) {}

    /** Parts that must be split, and the bytes that each other shard gets of them. */
    record Misplaced(String partition, List<String> parts, long bytes, Map<Integer, Long> shares) {
        long leavingBytes() {
            return shares.values().stream().mapToLong(Long::longValue).sum();
        }
    }

    static Inventory read(Scope scope, Subject subject, Site site) {
        ClickHouse node = scope.connect(site);
        List<String> disks = Disk.all(node, TableDefinition.read(node, subject.name())).stream()
                .map(Disk::name)
                .toList();
        return new Inventory(
                subject,
                site,
                node.query("""
                SELECT name, partition_id, rows, bytes_on_disk, greatest(0, now() - modification_time), has_lightweight_delete,
                    name IN (SELECT arrayJoin(source_part_names) FROM system.merges WHERE %1$s), has(%2$s, disk_name)
                FROM system.parts WHERE active AND rows > 0 AND NOT startsWith(partition_id, 'patch-') AND %1$s
                ORDER BY partition_id, min_block_number""".formatted(subject.name().matches("table"), Sql.literals(disks))).stream()
                        .map(row -> new Part(
                                row.text(0),
                                row.text(1),
                                row.number(2),
                                row.number(3),
                                row.number(4),
                                row.number(5) == 1,
                                row.number(6) == 1,
                                row.number(7) == 1))
                        .toList());
    }

    long bytes() {
        return parts.stream().mapToLong(Part::bytes).sum();
    }

    /** Reads the sharding key's columns. A part that has appeared since the listing is taken to be as dense as the table. */
    List<Misplaced> misplaced(Scope scope) {
        Map<String, Map<Integer, Long>> census =
                Census.of(scope.connect(site).with("apply_patch_parts", 0), subject.name(), subject.placement());
        checkAllSeen(scope, census);
        Map<String, Part> listed = parts.stream().collect(toMap(Part::name, part -> part));
        double usualDensity = Math.max(1, bytes())
                / (double) Math.max(1, parts.stream().mapToLong(Part::rows).sum());
        Map<String, List<String>> groups = census.keySet().stream()
                .collect(groupingBy(
                        name -> subject.movesByPartition() ? PartName.partitionOf(name) : name,
                        TreeMap::new,
                        Collectors.toList()));
        List<Misplaced> found = new ArrayList<>();
        for (List<String> group : groups.values()) {
            Map<Integer, Long> shares = new TreeMap<>();
            for (String name : group) {
                Part part = listed.get(name);
                double density = part == null ? usualDensity : part.bytes() / (double) part.rows();
                requireNonNull(census.get(name))
                        .forEach((shard, rows) -> shares.merge(shard, (long) Math.ceil(density * rows), Long::sum));
            }
            long bytes = shares.values().stream().mapToLong(Long::longValue).sum();
            shares.remove(site.index());
            if (!shares.isEmpty()) {
                group.stream()
                        .filter(name ->
                                listed.containsKey(name) && !listed.get(name).plain())
                        .findFirst()
                        .ifPresent(name -> {
                            throw new SluiceException(
                                    "the part " + name + " of " + subject.name() + " on " + site
                                            + " has rows of other shards, and is not on a plain local disk; move it to one first");
                        });
                found.add(new Misplaced(PartName.partitionOf(group.getFirst()), group, bytes, shares));
            }
        }
        return found;
    }

    /** Of the parts that were there both before and after the census. */
    private void checkAllSeen(Scope scope, Map<String, Map<Integer, Long>> census) {
        Set<String> unseen = parts.stream()
                .filter(part -> !part.masked()
                        && census.getOrDefault(part.name(), Map.of()).values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum()
                                != part.rows())
                .map(Part::name)
                .collect(toSet());
        if (!unseen.isEmpty()
                && read(scope, subject, site).parts.stream().anyMatch(part -> unseen.contains(part.name()))) {
            throw new SluiceException("a row policy hides rows of " + subject.name() + " on " + site
                    + " from the user '" + scope.access().account().user() + "'");
        }
    }
}
