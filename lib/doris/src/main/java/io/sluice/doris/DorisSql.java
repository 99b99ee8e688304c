package io.sluice.doris;

import static java.util.stream.Collectors.joining;

import io.sluice.core.sql.TableName;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/** Quoting in Doris's SQL. */
public final class DorisSql {
    private DorisSql() {}

    public static String identifier(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    public static String identifiers(Collection<String> names) {
        return names.stream().map(DorisSql::identifier).collect(joining(", "));
    }

    public static String table(TableName table) {
        return identifier(table.database()) + "." + identifier(table.table());
    }

    public static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    /** In brackets, and in the order of their names. */
    public static String properties(Map<String, ?> properties) {
        return new TreeMap<>(properties)
                .entrySet().stream()
                        .map(entry -> literal(entry.getKey()) + " = " + literal(String.valueOf(entry.getValue())))
                        .collect(joining(", ", "(", ")"));
    }
}
