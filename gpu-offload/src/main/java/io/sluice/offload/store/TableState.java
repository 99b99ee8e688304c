package io.sluice.offload.store;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * All that decides what a table holds, read in one statement: its definition and its active parts. A lightweight
 * UPDATE changes no part, but adds a patch.
 */
record TableState(String definition, Set<Part> parts, Set<Part> patches) {

    /** @param hash of its files; a name alone can come back after a TRUNCATE and a restart */
    record Part(String name, String hash, long rows) {
        /** Whether one can have been made from the other. A name is {@code <partition>_<first block>_<last block>_…}. */
        boolean overlaps(Part other) {
            String[] own = name.split("_", 4);
            String[] theirs = other.name.split("_", 4);
            return own[0].equals(theirs[0])
                    && Long.parseLong(own[1]) <= Long.parseLong(theirs[2])
                    && Long.parseLong(theirs[1]) <= Long.parseLong(own[2]);
        }
    }

    static TableState read(ClickHouse reader, Source source) {
        TableName table = source.localTable();
        TableName front = source.dataset().table();
        List<ResultRow> rows = reader.query("""
                SELECT 'part', name, hash_of_all_files, rows FROM system.parts WHERE active AND %s
                UNION ALL SELECT 'table', toString(uuid), create_table_query, 0 FROM system.tables WHERE %s
                UNION ALL SELECT 'policy', short_name, '', 0 FROM system.row_policies
                    WHERE (database, table) IN ((%s, %s), (%3$s, ''), (%s, %s), (%5$s, ''))
                SETTINGS max_threads = 1""".formatted(
                        table.matches("table"),
                        table.matches("name"),
                        Sql.literal(table.database()),
                        Sql.literal(table.table()),
                        Sql.literal(front.database()),
                        Sql.literal(front.table())));
        String definition = "";
        Set<Part> parts = new HashSet<>();
        Set<Part> patches = new HashSet<>();
        for (ResultRow row : rows) {
            switch (row.text(0)) {
                case "part" ->
                    (row.text(1).startsWith("patch-") ? patches : parts)
                            .add(new Part(row.text(1), row.text(2), row.number(3)));
                case "table" -> definition = row.text(1) + row.text(2);
                default ->
                    throw new SluiceException(
                            front + " has the row policy " + row.text(1) + ", which a dataset would bypass");
            }
        }
        return new TableState(definition, parts, patches);
    }

    long rows() {
        return parts.stream().mapToLong(Part::rows).sum();
    }
}
