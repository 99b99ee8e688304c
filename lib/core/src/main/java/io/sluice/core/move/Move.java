package io.sluice.core.move;

import static java.util.Objects.requireNonNull;

import io.sluice.core.protocol.Names;
import io.sluice.core.sql.TableName;
import java.util.List;

/**
 * Parts of one partition that leave a node together. Each shard that gets rows of them gets one piece.
 *
 * @param schema the {@link TableDefinition#schema} that every node's table must have
 * @param parts as they were last seen; a mutation that leaves their files alone may have renamed them
 * @param source the shard, counted from 0
 * @param target the shard that gets the part whole; unused with a placement
 * @param placement an expression for each row's shard, or empty
 * @param keepsTies whether to refuse what would change the outcome of {@link Ties}
 * @param holdsMerges whether the source stops merging until the move ends, since merges have overtaken earlier ones
 */
public record Move(
        String id,
        TableName table,
        String schema,
        String partition,
        List<Mark.Part> parts,
        int source,
        int target,
        String placement,
        boolean keepsTies,
        boolean holdsMerges,
        String workDatabase) {
    public Move {
        Names.token(id);
        requireNonNull(table, "table");
        Names.partitionId(partition);
        parts = List.copyOf(parts);
    }

    /** Whoever may move a partition to a table of their own can read all its rows, as a move does. */
    public static String grants(TableName table) {
        return "SELECT, INSERT, ALTER DELETE, ALTER UPDATE, ALTER MOVE PARTITION, SYSTEM MERGES ON " + table.sql();
    }
}
