package io.sluice.doris.rows;

import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.ArrayType;
import io.sluice.core.type.DataType.DateTimeType;
import io.sluice.core.type.DataType.DateType;
import io.sluice.core.type.DataType.DecimalType;
import io.sluice.core.type.DataType.FloatType;
import io.sluice.core.type.DataType.TupleType;
import io.sluice.core.value.ListWriter;
import io.sluice.core.value.TupleWriter;
import io.sluice.core.value.ValueWriter;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.StringVector;
import io.sluice.core.vector.TupleVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values of a column, or of its elements, with their NULLs. In Doris an array, a map or a struct can be NULL too. */
public final class Cells {
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

    final String name;
    final DataType type;
    final ColumnVector values;
    final List<Cells> children = new ArrayList<>();
    private final @Nullable NullableVector nullable;
    private final BitSet nullStructures = new BitSet();

    /** Takes over what the writers of structures do with a NULL. */
    Cells(String name, DataType type, boolean takesNull, ColumnVector vector, ValueWriter writer) {
        this.name = name;
        this.type = type.unwrapped();
        this.nullable = vector instanceof NullableVector own ? own : null;
        this.values = nullable == null ? vector : nullable.values();
        if (takesNull && !type.isScalar()) {
            writer.onNull(() -> {
                nullStructures.set(vector.size());
                writer.addOmitted();
            });
        }
        for (int i = 0; i < type.children().size(); i++) {
            DataType child = type.children().get(i);
            children.add(
                    type instanceof TupleType struct
                            ? new Cells(
                                    struct.names().get(i),
                                    child,
                                    true,
                                    ((TupleVector) vector).children().get(i),
                                    ((TupleWriter) writer).child(i))
                            : new Cells(
                                    type instanceof ArrayType ? "item" : i == 0 ? "key" : "value",
                                    child,
                                    true,
                                    ((ListVector) vector).children().get(i),
                                    ((ListWriter) writer).child(i)));
        }
    }

    boolean isNull(int row) {
        return nullable != null ? nullable.isNull(row) : nullStructures.get(row);
    }

    boolean mayHaveNull() {
        return nullable != null || !nullStructures.isEmpty();
    }

    /** An integer, a truth value, days or ticks, of at most eight bytes. */
    long number(int row) {
        return ((FixedVector) values).getSigned(row);
    }

    long ticksPerSecond() {
        return (long) Math.pow(10, ((DateTimeType) type).scale());
    }

    /** A scalar that is not NULL, as Doris reads it. */
    String text(int row) {
        if (values instanceof StringVector strings) {
            return strings.getString(row);
        }
        if (type instanceof DateType) {
            return LocalDate.ofEpochDay(number(row)).toString();
        }
        if (type instanceof DateTimeType time) {
            long perSecond = ticksPerSecond();
            String seconds = SECONDS.format(
                    LocalDateTime.ofEpochSecond(Math.floorDiv(number(row), perSecond), 0, ZoneOffset.UTC));
            return time.scale() == 0
                    ? seconds
                    : seconds + "."
                            + Long.toString(perSecond + Math.floorMod(number(row), perSecond))
                                    .substring(1);
        }
        if (type instanceof FloatType real) {
            return real.widthBytes() == 4
                    ? Float.toString(Float.intBitsToFloat((int) number(row)))
                    : Double.toString(Double.longBitsToDouble(number(row)));
        }
        if (type instanceof DecimalType decimal) {
            return new BigDecimal(wide(row), decimal.scale()).toPlainString();
        }
        return ((FixedVector) values).widthBytes() > 8 ? wide(row).toString() : Long.toString(number(row));
    }

    void clear() {
        nullStructures.clear();
        children.forEach(Cells::clear);
    }

    private BigInteger wide(int row) {
        return new BigInteger(((FixedVector) values).getBigEndian(row));
    }
}
