package io.sluice.spark.row;

import io.sluice.core.value.ListWriter;
import io.sluice.core.value.TupleWriter;
import io.sluice.core.value.ValueWriter;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Copies the values of one Spark type to one writer. It is a single class round a switch, so that each case has a
 * call site of its own for the JIT to inline.
 */
final class FieldCopier {
    static final long MICROS = 1_000_000;
    private static final long NANOS = 1_000_000_000;

    final Reading reading;
    final ValueWriter writer;
    final FieldCopier[] children;
    private final int precision;
    private final int scale;

    private FieldCopier(Reading reading, DataType type, ValueWriter writer, FieldCopier... children) {
        this.reading = reading;
        this.writer = writer;
        this.children = children;
        this.precision = type instanceof DecimalType decimal ? decimal.precision() : 0;
        this.scale = type instanceof DecimalType decimal ? decimal.scale() : 0;
    }

    /** A copier, unless the writer cannot take the type. */
    static Optional<FieldCopier> of(DataType type, ValueWriter writer) {
        return Reading.of(type).flatMap(reading -> of(reading, type, writer));
    }

    static Optional<FieldCopier> of(Reading reading, DataType type, ValueWriter writer) {
        if (!writer.accepts(reading.kind)) {
            return Optional.empty();
        }
        if (type instanceof StructType struct) {
            return struct(struct, (TupleWriter) writer);
        }
        List<DataType> inner = type instanceof MapType map
                ? List.of(map.keyType(), map.valueType())
                : type instanceof ArrayType array ? List.of(array.elementType()) : List.of();
        FieldCopier[] children = IntStream.range(0, inner.size())
                .mapToObj(i -> of(inner.get(i), ((ListWriter) writer).child(i)))
                .flatMap(Optional::stream)
                .toArray(FieldCopier[]::new);
        return children.length == inner.size()
                ? Optional.of(new FieldCopier(reading, type, writer, children))
                : Optional.empty();
    }

    /** The children are in the order of the struct's fields. */
    private static Optional<FieldCopier> struct(StructType struct, TupleWriter writer) {
        return writer.elementsFor(List.of(struct.fieldNames()))
                .map(elements -> IntStream.range(0, elements.size())
                        .mapToObj(i -> of(struct.fields()[i].dataType(), elements.get(i)))
                        .flatMap(Optional::stream)
                        .toArray(FieldCopier[]::new))
                .filter(children -> children.length == struct.size())
                .map(children -> new FieldCopier(Reading.STRUCT, struct, writer, children));
    }

    private void addStruct(InternalRow fields) {
        for (int i = 0; i < children.length; i++) {
            children[i].copy(fields, i);
        }
    }

    void copy(SpecializedGetters source, int at) {
        if (source.isNullAt(at)) {
            writer.addNull();
            return;
        }
        switch (reading) {
            case BOOLEAN -> writer.addBoolean(source.getBoolean(at));
            case BYTE -> writer.addLong(source.getByte(at));
            case SHORT -> writer.addLong(source.getShort(at));
            case INT -> writer.addLong(source.getInt(at));
            case LONG -> writer.addLong(source.getLong(at));
            case UNSIGNED_LONG -> writer.addUnsigned(source.getLong(at));
            case FLOAT -> writer.addFloat(source.getFloat(at));
            case DOUBLE -> writer.addDouble(source.getDouble(at));
            case DECIMAL -> addDecimal(source.getDecimal(at, precision, scale));
            case DATE -> writer.addDate(source.getInt(at));
            case MICROS -> addInstant(source.getLong(at), MICROS);
            case NANOS -> addInstant(source.getLong(at), NANOS);
            case LOCAL_MICROS -> addLocalTime(source.getLong(at), MICROS);
            case LOCAL_NANOS -> addLocalTime(source.getLong(at), NANOS);
            case STRING -> addString(source.getUTF8String(at));
            case BINARY -> addBytes(source.getBinary(at));
            case ARRAY -> addArray(source.getArray(at));
            case MAP -> addMap(source.getMap(at));
            case STRUCT -> addStruct(source.getStruct(at, children.length));
            case NULL -> writer.addNull();
        }
    }

    void copyAll(ArrayData values) {
        for (int i = 0, count = values.numElements(); i < count; i++) {
            copy(values, i);
        }
    }

    private void addDecimal(Decimal value) {
        if (precision <= Decimal.MAX_LONG_DIGITS()) {
            writer.addDecimal(value.toUnscaledLong(), scale);
        } else {
            writer.addDecimal(value.toJavaBigDecimal());
        }
    }

    void addInstant(long ticks, long perSecond) {
        writer.addInstant(Math.floorDiv(ticks, perSecond), nanos(ticks, perSecond));
    }

    private void addLocalTime(long ticks, long perSecond) {
        writer.addLocalTime(
                LocalDateTime.ofEpochSecond(Math.floorDiv(ticks, perSecond), nanos(ticks, perSecond), ZoneOffset.UTC));
    }

    private static int nanos(long ticks, long perSecond) {
        return (int) (Math.floorMod(ticks, perSecond) * (NANOS / perSecond));
    }

    void addString(UTF8String text) {
        if (text.getBaseObject() instanceof byte[] bytes) {
            writer.addText(bytes, (int) (text.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET), text.numBytes());
        } else {
            addBytes(text.getBytes());
        }
    }

    private void addBytes(byte[] bytes) {
        writer.addText(bytes, 0, bytes.length);
    }

    private void addArray(ArrayData elements) {
        children[0].copyAll(elements);
        ((ListWriter) writer).endRow(elements.numElements());
    }

    private void addMap(MapData entries) {
        children[0].copyAll(entries.keyArray());
        children[1].copyAll(entries.valueArray());
        ((ListWriter) writer).endRow(entries.numElements());
    }
}
