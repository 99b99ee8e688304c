package io.sluice.core.type;

import io.sluice.core.sql.Sql;
import java.io.Serializable;

public record Column(String name, DataType type) implements Serializable {
    /** The column as a table's definition lists it. */
    public String sql() {
        return Sql.identifier(name) + " " + type.name();
    }
}
