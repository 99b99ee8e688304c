package io.sluice.core.stage;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import java.util.List;

/**
 * A part that has rows.
 *
 * @param rewritten whether a merge or a mutation may have made it
 */
public record TablePart(
        String name,
        String partitionId,
        String uuid,
        String hash,
        long rows,
        long bytes,
        long firstBlock,
        long lastBlock,
        boolean rewritten) {
    /** The active parts, oldest first. */
    public static List<TablePart> list(ClickHouse node, TableName table) {
        return node.query("""
                SELECT name, partition_id, uuid, hash_of_all_files, rows, bytes_on_disk, min_block_number, max_block_number,
                    max_block_number > min_block_number OR level > 0 OR data_version != min_block_number
                FROM system.parts WHERE active AND rows > 0 AND %s ORDER BY min_block_number, name""".formatted(table.matches("table"))).stream()
                .map(row -> new TablePart(
                        row.text(0),
                        row.text(1),
                        row.text(2),
                        row.text(3),
                        row.number(4),
                        row.number(5),
                        row.number(6),
                        row.number(7),
                        row.number(8) == 1))
                .toList();
    }

    public Prepared.Piece piece() {
        return new Prepared.Piece(name, partitionId, uuid);
    }
}
