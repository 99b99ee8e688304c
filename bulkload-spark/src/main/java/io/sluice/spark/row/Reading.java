package io.sluice.spark.row;

import io.sluice.core.value.ValueKind;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;

/** How a Spark value is read, and what it then is to a writer. */
public enum Reading {
    BOOLEAN(ValueKind.BOOLEAN),
    BYTE(ValueKind.INTEGER),
    SHORT(ValueKind.INTEGER),
    INT(ValueKind.INTEGER),
    LONG(ValueKind.INTEGER),
    FLOAT(ValueKind.FLOAT),
    DOUBLE(ValueKind.FLOAT),
    DECIMAL(ValueKind.DECIMAL),
    DATE(ValueKind.DATE),
    MICROS(ValueKind.INSTANT),
    LOCAL_MICROS(ValueKind.LOCAL_TIME),
    STRING(ValueKind.TEXT),
    BINARY(ValueKind.TEXT),
    ARRAY(ValueKind.ARRAY),
    MAP(ValueKind.MAP),
    STRUCT(ValueKind.TUPLE),
    NULL(ValueKind.TEXT),

    // Parquet types that Spark lacks, read as its long.
    UNSIGNED_LONG(ValueKind.INTEGER),
    NANOS(ValueKind.INSTANT),
    LOCAL_NANOS(ValueKind.LOCAL_TIME);

    final ValueKind kind;

    Reading(ValueKind kind) {
        this.kind = kind;
    }

    public static Optional<Reading> of(DataType type) {
        // The name up to a parameter or a collation.
        return Optional.ofNullable(
                switch (type.typeName().replaceFirst("[( ].*", "")) {
                    case "boolean" -> BOOLEAN;
                    case "byte" -> BYTE;
                    case "short" -> SHORT;
                    case "integer" -> INT;
                    case "long" -> LONG;
                    case "float" -> FLOAT;
                    case "double" -> DOUBLE;
                    case "decimal" -> DECIMAL;
                    case "date" -> DATE;
                    case "timestamp" -> MICROS;
                    case "timestamp_ntz" -> LOCAL_MICROS;
                    case "string", "char", "varchar" -> STRING;
                    case "binary" -> BINARY;
                    case "array" -> ARRAY;
                    case "map" -> MAP;
                    case "struct" -> STRUCT;
                    case "void" -> NULL;
                    default -> null;
                });
    }
}
