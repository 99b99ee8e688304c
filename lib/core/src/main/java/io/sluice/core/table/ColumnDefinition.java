package io.sluice.core.table;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.type.UnsupportedTypeException;
import java.io.Serializable;
import java.util.List;

/**
 * @param defaultKind DEFAULT, MATERIALIZED, ALIAS, EPHEMERAL or empty
 * @param codec as declared, or empty
 */
public record ColumnDefinition(
        String name,
        String typeName,
        String defaultKind,
        String defaultExpression,
        String codec,
        boolean inPartitionKey)
        implements Serializable {
    public Column parse() {
        try {
            return new Column(name, DataType.parse(typeName));
        } catch (UnsupportedTypeException e) {
            throw new SluiceException("column " + name + ": " + e.getMessage(), e);
        }
    }

    public boolean isAlias() {
        return defaultKind.equals("ALIAS");
    }

    /** Whether parts hold it. */
    public boolean isStored() {
        return !isAlias() && !defaultKind.equals("EPHEMERAL");
    }

    /** Whether an INSERT may name it. */
    public boolean isInsertable() {
        return !isAlias() && !defaultKind.equals("MATERIALIZED");
    }

    /** The column as blocks hold it. */
    public Column carrier() {
        return new Column(name, DataType.carrierOf(typeName));
    }

    /** Its expression, in its own type. */
    public String computation() {
        return "CAST((" + defaultExpression + "), " + Sql.literal(typeName) + ")";
    }

    /** What decides the column's values: all but how they are stored. */
    public List<String> meaning() {
        return List.of(name, typeName, defaultKind, defaultExpression);
    }
}
