package io.sluice.core.stage;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.EngineClause;
import io.sluice.core.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Does to a load's rows in a scratch table what only the engine can: it folds them, and builds indexes and projections. */
public record Finisher(ClickHouse node, TableDefinition table) {
    /** With more small parts than this in one partition, they are merged before anyone reads them. */
    private static final int MAX_SMALL_PARTS = 32;

    private static final long SMALL_PART_BYTES = 4 << 20;

    /** A merge uses one core. */
    private static final int MERGES_AT_ONCE = 4;

    /** Whether a table could not take these uploaded parts as they are. */
    public boolean hasWork(List<StagedPart> parts) {
        return !toMerge(parts).isEmpty() || !materializations().isEmpty();
    }

    /** @param written whether the engine wrote the parts, and so has built all that belongs to them */
    void finish(TableName stage, List<StagedPart> parts, boolean written) {
        List<String> partitions = toMerge(parts);
        Parallel.forEach(
                IntStream.range(0, Math.min(MERGES_AT_ONCE, partitions.size()))
                        .boxed()
                        .toList(),
                first -> {
                    for (int i = first; i < partitions.size(); i += MERGES_AT_ONCE) {
                        node.with("optimize_throw_if_noop", 1)
                                .execute("OPTIMIZE TABLE %s PARTITION ID %s FINAL"
                                        .formatted(stage.sql(), Sql.literal(partitions.get(i))));
                    }
                });
        // Only now, since a merge would build them again, and what it has built is skipped here.
        List<String> commands = written ? List.of() : materializations();
        if (!commands.isEmpty() && !parts.isEmpty()) {
            node.execute("ALTER TABLE " + stage.sql() + " " + String.join(", ", commands));
        }
    }

    /** An INSERT folds each block on its own, so a part without repeated keys mostly needs no merge. */
    private List<String> toMerge(List<StagedPart> parts) {
        EngineClause engine = table.clause();
        Map<String, List<StagedPart>> partitions = parts.stream()
                .collect(groupingBy(part -> part.content().partitionId(), TreeMap::new, Collectors.toList()));
        partitions
                .values()
                .removeIf(own -> !(engine.foldsSingleRows()
                        || (engine.folds()
                                && own.stream().anyMatch(part -> part.content().repeatsKeys()))
                        || (own.size() > MAX_SMALL_PARTS
                                && own.stream().mapToLong(StagedPart::bytes).sum() < own.size() * SMALL_PART_BYTES)));
        return List.copyOf(partitions.keySet());
    }

    private List<String> materializations() {
        List<String> commands = new ArrayList<>();
        // The system table also has the indexes that a setting adds.
        node.values("SELECT name FROM system.data_skipping_indices WHERE "
                        + table.name().matches("table"))
                .forEach(index -> commands.add("MATERIALIZE INDEX " + Sql.identifier(index)));
        table.elements("PROJECTION")
                .forEach(projection -> commands.add(
                        "MATERIALIZE PROJECTION " + projection.get(0).source()));
        if (table.hasTtl()) {
            commands.add("MATERIALIZE TTL");
        }
        return commands;
    }
}
