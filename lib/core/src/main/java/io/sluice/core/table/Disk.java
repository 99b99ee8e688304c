package io.sluice.core.table;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.Sql;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A plain local disk that a table's new parts may go to.
 *
 * @param directory the table's own directory on it
 */
public record Disk(String name, String path, String directory) {
    /** Of the first volume's plain disks, the one with the most room. */
    public static Optional<Disk> choose(ClickHouse node, TableDefinition table) {
        return list(node, table, "volume_priority = 1").stream().findFirst();
    }

    /** The plain disks of all volumes. */
    public static List<Disk> all(ClickHouse node, TableDefinition table) {
        return list(node, table, "1");
    }

    private static List<Disk> list(ClickHouse node, TableDefinition table, String volumes) {
        return node.query("""
                SELECT name, path FROM system.disks WHERE type = 'Local' AND NOT is_encrypted AND NOT is_read_only AND name IN (
                    SELECT arrayJoin(disks) FROM system.storage_policies WHERE policy_name = %s AND %s)
                ORDER BY unreserved_space DESC, name""".formatted(Sql.literal(table.storagePolicy()), volumes)).stream()
                .flatMap(row ->
                        directoryOf(table, row.text(1))
                                .map(directory -> new Disk(row.text(0), row.text(1), directory))
                                .stream())
                .toList();
    }

    /** A table has the same relative path on each disk, so where disks lie inside one another the shortest is meant. */
    public static Optional<String> directoryOf(TableDefinition table, String diskPath) {
        return table.dataPaths().stream()
                .filter(path -> path.startsWith(diskPath))
                .min(Comparator.comparingInt(String::length));
    }
}
