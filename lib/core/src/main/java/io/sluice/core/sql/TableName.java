package io.sluice.core.sql;

import static java.util.Objects.requireNonNull;

import io.sluice.core.SluiceException;
import java.io.Serializable;
import java.util.List;

public record TableName(String database, String table) implements Serializable {
    public TableName {
        requireNonNull(database, "database");
        requireNonNull(table, "table");
    }

    /** Reads {@code db.table}, either part of which may be back-quoted. A bare table is in {@code default}. */
    public static TableName parse(String text) {
        List<String> parts = Tokens.of(text).split(".").stream()
                .map(part -> part.size() == 1 ? part.get(0).value() : part.toString())
                .toList();
        if (parts.isEmpty() || parts.size() > 2 || parts.contains("")) {
            throw new SluiceException("'" + text + "' is not a table name; write it as database.table");
        }
        return new TableName(parts.size() == 1 ? "default" : parts.get(0), parts.get(parts.size() - 1));
    }

    public String sql() {
        return Sql.identifier(database) + "." + Sql.identifier(table);
    }

    /** A condition for a system table that has {@code database} and the given column for the table's name. */
    public String matches(String tableColumn) {
        return "database = " + Sql.literal(database) + " AND " + tableColumn + " = " + Sql.literal(table);
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
