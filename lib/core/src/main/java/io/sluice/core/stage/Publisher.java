package io.sluice.core.stage;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Moves a scratch table's partitions into the target, each at once and exactly once, by SQL alone.
 *
 * <p>Partitions go in order, and each leaves the scratch table when it is done. So after a crash only the first that
 * is left can have been under way, and its {@link Arrival} says what became of it. Every publisher first renames the
 * scratch table, which makes the statements of any earlier one fail.
 */
final class Publisher {
    private static final int UNKNOWN_TABLE = 60;
    private static final int NO_SUCH_PART = 232;

    private final Scratch scratch;
    private final Records records;
    private final Prepared.Output output;
    private final TableName target;
    private final TableName stage;
    private final String queryId;
    private final ClickHouse node;

    Publisher(Scratch scratch, Records records, Prepared.Output output) {
        this.scratch = scratch;
        this.records = records;
        this.output = output;
        this.target = output.target().name();
        this.stage = scratch.name(output.stage() + Names.newToken().substring(0, 8));
        this.queryId = "sluice_" + scratch.run() + output.stage();
        this.node = scratch.node();
    }

    void publish(Doubt doubt) {
        try {
            takeOver();
            moveAll(doubt);
            // A stage that a rival has renamed lists no parts either; only reading it shows that it is still this
            // one's.
            if (!node.values("SELECT 1 FROM " + stage.sql() + " LIMIT 1").isEmpty()) {
                throw new HttpException(HttpException.UNAVAILABLE, "rows for " + target + " are left in " + stage);
            }
        } catch (ClickHouseException e) {
            throw e.code() == UNKNOWN_TABLE || e.code() == NO_SUCH_PART ? overtaken() : e;
        }
    }

    private void takeOver() {
        List<String> held = scratch.list(output.stage());
        if (held.isEmpty()) {
            throw overtaken();
        }
        node.execute("RENAME TABLE " + scratch.name(held.get(0)).sql() + " TO " + stage.sql());
        node.awaitEnd(queryId);
        if (output.target().replicated()) {
            node.execute("SYSTEM SYNC REPLICA " + target.sql() + " LIGHTWEIGHT");
        }
    }

    private void moveAll(Doubt doubt) {
        Map<String, List<TablePart>> left = TablePart.list(node, stage).stream()
                .collect(groupingBy(TablePart::partitionId, TreeMap::new, Collectors.toList()));
        Set<String> staged =
                output.pieces().stream().map(Prepared.Piece::partitionId).collect(toSet());
        Set<String> touched =
                Stream.concat(staged.stream(), output.replaced().stream()).collect(toSet());
        Arrival fresh = Arrival.before(now(), TablePart.list(node, target), touched);
        boolean inFlight = !records.create("before" + output.stage(), fresh);
        Arrival arrival = inFlight
                ? records.read("before" + output.stage(), Arrival.class).orElseThrow(this::overtaken)
                : fresh;
        for (Map.Entry<String, List<TablePart>> partition : left.entrySet()) {
            String id = partition.getKey();
            List<TablePart> parts = partition.getValue();
            boolean arrived;
            if (output.replaced().contains(id) && arrival.hadRows(id)) {
                arrived = inFlight && completeReplacement(id, parts, arrival);
                if (!arrived) {
                    replace(id);
                }
                alter(stage, "DROP PARTITION ID " + Sql.literal(id));
            } else {
                List<TablePart> missing = inFlight ? missing(id, parts, arrival, doubt) : parts;
                arrived = missing.isEmpty();
                append(id, missing, parts);
            }
            // If a crash brought this one back into the scratch table, the next can have been under way.
            inFlight = arrived;
        }
        output.replaced().stream()
                .filter(id -> !staged.contains(id) && arrival.hadRows(id))
                .forEach(id -> empty(id, arrival));
    }

    /** Replacing by nothing empties a partition, and unlike DROP it needs the stage, and so the right to go on. */
    private void replace(String partition) {
        alter(target, "REPLACE PARTITION ID " + Sql.literal(partition) + " FROM " + stage.sql());
    }

    /**
     * Returns false if the partition has yet to be replaced. The engine adds the new parts, takes the old ones out, and
     * last writes an empty part that covers them on disk. Cut off before that, it brings them back at its next start.
     */
    private boolean completeReplacement(String partition, List<TablePart> staged, Arrival arrival) {
        List<TablePart> old = arrival.withOldRows(partition, TablePart.list(node, target));
        if (!old.isEmpty()) {
            if (staged.isEmpty()
                    || !unseen(partition, staged).isEmpty()
                    || old.stream().anyMatch(part -> part.lastBlock() > arrival.lastBlock(partition))) {
                return false;
            }
            old.forEach(part -> alter(target, "DROP PART " + Sql.literal(part.name())));
        }
        String uncovered = """
            WITH own AS (SELECT active, rows, min_block_number AS first, max_block_number AS last FROM system.parts WHERE partition_id = %s AND %s)
            SELECT count() FROM own WHERE NOT active AND rows > 0 AND last <= %d
                AND NOT arrayExists(cover -> cover.1 <= first AND cover.2 >= last, (SELECT groupArray((first, last)) FROM own WHERE rows = 0 OR active))""".formatted(Sql.literal(partition), target.matches("table"), arrival.lastBlock(partition));
        if (!output.target().replicated() && !node.value(uncovered).equals("0")) {
            throw new HttpException(
                    HttpException.BUSY,
                    "the node has yet to delete the old parts of partition " + partition + " of " + target
                            + ", which a restart would bring back");
        }
        return true;
    }

    private List<TablePart> unseen(String partition, List<TablePart> staged) {
        Set<String> seen = Set.copyOf(node.values("SELECT uuid FROM system.parts WHERE partition_id = "
                + Sql.literal(partition) + " AND " + target.matches("table")));
        return staged.stream().filter(part -> !seen.contains(part.uuid())).toList();
    }

    /** A Replicated table takes no moved partition from a plain one, only a copy. */
    private void append(String partition, List<TablePart> missing, List<TablePart> all) {
        all.stream()
                .filter(part -> !missing.contains(part))
                .forEach(part -> alter(stage, "DROP PART " + Sql.literal(part.name())));
        if (missing.isEmpty()) {
            return;
        }
        String id = "PARTITION ID " + Sql.literal(partition);
        if (output.target().replicated()) {
            alter(target, "ATTACH " + id + " FROM " + stage.sql());
            alter(stage, "DROP " + id);
        } else {
            alter(stage, "MOVE " + id + " TO TABLE " + target.sql());
        }
    }

    /** For a partition that the load has no rows for on this node. */
    private void empty(String partition, Arrival arrival) {
        String done = "emptied" + output.stage() + Json.digest(partition);
        if (!records.has(done)) {
            if (!completeReplacement(partition, List.of(), arrival)) {
                replace(partition);
            }
            records.create(done, true);
        }
    }

    private List<TablePart> missing(String partition, List<TablePart> staged, Arrival arrival, Doubt doubt) {
        List<TablePart> unseen = unseen(partition, staged);
        List<TablePart> now = TablePart.list(node, target);
        if (unseen.isEmpty()
                || !arrival.mayBeHidden(partition, now)
                || canRepeat(arrival, now, unseen.size() == staged.size())) {
            return unseen;
        }
        return switch (doubt) {
            case ARRIVED -> List.of();
            case MISSING -> unseen;
            case UNKNOWN ->
                throw NodeLoad.conflict(
                        ("the move of partition %s into %s was cut off, and merges have since hidden whether it arrived;"
                                        + " look for the rows of %s there, and resume with --in-doubt arrived or --in-doubt missing")
                                .formatted(partition, target, stage));
        };
    }

    /**
     * A Replicated table skips the parts that it still remembers. A MOVE empties its source in the same step, so the
     * parts can be in both tables only if the node died in it.
     */
    private boolean canRepeat(Arrival arrival, List<TablePart> now, boolean noneSeen) {
        long elapsed = now() - arrival.second();
        if (!output.target().replicated()) {
            return noneSeen && Long.parseLong(node.value("SELECT uptime()")) > elapsed;
        }
        TableDefinition table = TableDefinition.read(node, target);
        return elapsed < Long.parseLong(table.setting(node, "replicated_deduplication_window_seconds")) / 2
                && Arrival.blocks(now) - arrival.blocks()
                        < Long.parseLong(table.setting(node, "replicated_deduplication_window")) / 2;
    }

    private long now() {
        return Long.parseLong(node.value("SELECT toUnixTimestamp(now())"));
    }

    private void alter(TableName table, String command) {
        node.with("allow_replace_partition_from_empty_source", 1)
                .executeAs(queryId, "ALTER TABLE " + table.sql() + " " + command);
    }

    private HttpException overtaken() {
        return new HttpException(
                HttpException.UNAVAILABLE,
                "the staged rows for " + target + " are gone, or another process is moving them");
    }
}
