package io.sluice.offload.store;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.PartName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that decides what a table holds, read side by side: its definition and its active parts. A lightweight
 * UPDATE changes no part, but adds a patch.
 *
 * @param patches their names, by partition
 */
record TableState(ClickHouse node, String definition, Map<String, Part> parts, Map<String, Set<String>> patches) {
    /**
     * @param hash of its files; a name alone can come back after a TRUNCATE and a restart
     * @param masked whether a lightweight DELETE hides some of its rows
     */
    record Part(String name, String hash, long rows, boolean masked) {
        PartName parsed() {
            return PartName.parse(name);
        }
    }

    static TableState read(ClickHouse node, Source source) {
        TableName table = source.localTable();
        TableName front = source.dataset().table();
        String ownParts =
                "SELECT 'part', name, hash_of_all_files, rows, has_lightweight_delete FROM system.parts WHERE active AND rows > 0 AND "
                        + table.matches("table");
        String rules = """
                SELECT 'table', toString(uuid), create_table_query FROM system.tables WHERE %s
                UNION ALL SELECT 'policy', short_name, '' FROM system.row_policies
                    WHERE (database, table) IN ((%s, %s), (%2$s, ''), (%s, %s), (%4$s, ''))""".formatted(
                        table.matches("name"),
                        Sql.literal(table.database()),
                        Sql.literal(table.table()),
                        Sql.literal(front.database()),
                        Sql.literal(front.table()));
        List<ResultRow> rows = Parallel.map(List.of(ownParts, rules), node.with("max_threads", 1)::query).stream()
                .flatMap(List::stream)
                .toList();
        String definition = "";
        Map<String, Part> parts = new HashMap<>();
        Map<String, Set<String>> patches = new HashMap<>();
        for (ResultRow row : rows) {
            String name = row.text(1);
            if (row.text(0).equals("policy")) {
                throw new SluiceException(front + " has the row policy " + name
                        + ", which a dataset would bypass; give each tenant views with `sluice dataset tenant`");
            } else if (row.text(0).equals("table")) {
                definition = name + row.text(2);
            } else if (name.startsWith("patch-")) {
                patches.computeIfAbsent(PartName.partitionOf(name.split("-", 3)[2]), _ -> new HashSet<>())
                        .add(name);
            } else {
                parts.put(name, new Part(name, row.text(2), row.number(3), row.number(4) != 0));
            }
        }
        return new TableState(node, definition, parts, patches);
    }

    boolean isSameAs(TableState other) {
        return definition.equals(other.definition) && parts.equals(other.parts) && patches.equals(other.patches);
    }
}
