package io.sluice.core.type;

import io.sluice.core.sql.Sql;
import java.io.Serializable;
import java.util.Optional;

public record Column(String name, DataType type) implements Serializable {
    /** The column as a table's definition lists it. */
    public String sql() {
        return Sql.identifier(name) + " " + type.name();
    }

    /** For an array named {@code n.x}, that is {@code n}: all such arrays of a row have one length. */
    public Optional<String> nestedGroup() {
        int dot = name.indexOf('.');
        return type instanceof DataType.ArrayType && dot > 0 && dot < name.length() - 1
                ? Optional.of(name.substring(0, dot))
                : Optional.empty();
    }
}
