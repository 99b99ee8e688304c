package io.sluice.doris.load;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.sluice.core.SluiceException;
import io.sluice.core.client.Retry;
import io.sluice.core.sql.TableName;
import io.sluice.doris.DorisSql;
import io.sluice.doris.Frontend;
import io.sluice.doris.table.Partitioning;
import io.sluice.doris.table.Partitioning.Partition;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that an overwrite fills out of sight, and then swaps in with one statement.
 *
 * @param prefix of their names, for every run of one load
 */
record TemporaryPartitions(Frontend frontend, TableName table, Retry retry, String prefix) {
    /** Each is bucketed and stored as the one that it will replace. */
    List<Commit.Swap> create(Partitioning known, Collection<Partition> wanted, String run) {
        drop(prefix);
        List<Partition> partitions =
                wanted.stream().sorted(Comparator.comparing(Partition::name)).toList();
        partitions.stream()
                .filter(partition -> !known.partitions().contains(partition))
                .forEach(partition -> alter("ADD PARTITION IF NOT EXISTS " + DorisSql.identifier(partition.name()) + " "
                        + partition.values()));
        Map<String, Frontend.Row> models = list("");
        List<String> names = IntStream.range(0, partitions.size())
                .mapToObj(i -> prefix + run + "_" + i)
                .toList();
        for (int i = 0; i < names.size(); i++) {
            add(names.get(i), partitions.get(i), models.get(partitions.get(i).name()));
        }
        Map<String, Frontend.Row> made = list("TEMPORARY ");
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Commit.Swap(
                        partitions.get(i).name(),
                        names.get(i),
                        Optional.ofNullable(made.get(names.get(i)))
                                .orElseThrow(TemporaryPartitions::gone)
                                .text("PartitionId")))
                .toList();
    }

    void checkPresent(List<Commit.Swap> swaps) {
        if (!swaps.isEmpty() && !arePresent(swaps)) {
            throw gone();
        }
    }

    /** Safe to repeat. Returns false if they are neither temporary nor in place. */
    boolean swap(List<Commit.Swap> swaps) {
        return swaps.isEmpty()
                || retry.call(() -> {
                    if (arePresent(swaps)) {
                        frontend.execute("ALTER TABLE %s REPLACE PARTITION (%s) WITH TEMPORARY PARTITION (%s)"
                                .formatted(
                                        DorisSql.table(table),
                                        DorisSql.identifiers(swaps.stream()
                                                .map(Commit.Swap::partition)
                                                .toList()),
                                        DorisSql.identifiers(swaps.stream()
                                                .map(Commit.Swap::temporary)
                                                .toList())));
                        return true;
                    }
                    Set<String> ids = list("").values().stream()
                            .map(row -> row.text("PartitionId"))
                            .collect(toSet());
                    return swaps.stream().anyMatch(swap -> ids.contains(swap.temporaryId()));
                });
    }

    /** Those whose names start like this. */
    void drop(String start) {
        list("TEMPORARY ").keySet().stream()
                .filter(name -> name.startsWith(start))
                .forEach(name -> alter("DROP TEMPORARY PARTITION IF EXISTS " + DorisSql.identifier(name)));
    }

    private void add(String name, Partition partition, Frontend.@Nullable Row model) {
        if (model == null) {
            throw new SluiceException("the partition " + partition.name() + " was dropped during the load");
        }
        String key = model.text("DistributionKey");
        try {
            alter("ADD TEMPORARY PARTITION IF NOT EXISTS %s %s %s DISTRIBUTED BY %s BUCKETS %s"
                    .formatted(
                            DorisSql.identifier(name),
                            partition.values(),
                            DorisSql.properties(Map.of(
                                    "replication_allocation",
                                    model.text("ReplicaAllocation"),
                                    "storage_medium",
                                    model.text("StorageMedium"))),
                            key.equals("RANDOM")
                                    ? key
                                    : "HASH (" + DorisSql.identifiers(List.of(key.split(", ", -1))) + ")",
                            model.text("Buckets")));
        } catch (SluiceException e) {
            Set<String> others = new TreeSet<>(list("TEMPORARY ").keySet());
            others.removeIf(other -> other.startsWith(prefix));
            throw others.isEmpty()
                    ? e
                    : new SluiceException(
                            e.getMessage() + "; the table has other temporary partitions, " + others
                                    + ", so wait for the job that fills them, or if it is dead, drop each with ALTER TABLE "
                                    + table + " DROP TEMPORARY PARTITION",
                            e);
        }
    }

    private boolean arePresent(List<Commit.Swap> swaps) {
        return list("TEMPORARY ")
                .keySet()
                .containsAll(swaps.stream().map(Commit.Swap::temporary).toList());
    }

    private Map<String, Frontend.Row> list(String kind) {
        return retry.call(() -> frontend.query("SHOW " + kind + "PARTITIONS FROM " + DorisSql.table(table))).stream()
                .collect(toMap(row -> row.text("PartitionName"), row -> row));
    }

    private void alter(String clause) {
        retry.run(() -> frontend.execute("ALTER TABLE " + DorisSql.table(table) + " " + clause));
    }

    private static SluiceException gone() {
        return new SluiceException("the load's temporary partitions were dropped, perhaps by another run with its id");
    }
}
