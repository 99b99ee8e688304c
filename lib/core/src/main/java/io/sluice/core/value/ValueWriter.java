package io.sluice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.AddressType;
import io.sluice.core.type.DataType.BoolType;
import io.sluice.core.type.DataType.DateTimeType;
import io.sluice.core.type.DataType.DateType;
import io.sluice.core.type.DataType.DecimalType;
import io.sluice.core.type.DataType.EnumType;
import io.sluice.core.type.DataType.FixedType;
import io.sluice.core.type.DataType.FloatType;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.type.DataType.TupleType;
import io.sluice.core.type.DataType.UuidType;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.StringVector;
import io.sluice.core.vector.TupleVector;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Appends values to one vector. A subclass for each family of types overrides what it {@link #accepts}. */
public abstract class ValueWriter {
    final DataType type;
    private final Set<ValueKind> kinds;
    private @Nullable NullableVector nullable;
    private @Nullable Runnable inPlaceOfNull;

    ValueWriter(DataType type, ValueKind... kinds) {
        this.type = type;
        this.kinds = EnumSet.of(ValueKind.TEXT, kinds);
    }

    /** @param serverZone for times without a zone, in a column without one */
    public static ValueWriter of(DataType type, ColumnVector vector, String serverZone) {
        if (vector instanceof NullableVector nullable) {
            ValueWriter writer = of(type.unwrapped(), nullable.values(), serverZone);
            writer.nullable = nullable;
            return writer;
        }
        if (vector instanceof ListVector list) {
            return new ListWriter(type, list, serverZone);
        }
        if (vector instanceof TupleVector tuple) {
            return new TupleWriter((TupleType) type, tuple, serverZone);
        }
        return scalar(type.unwrapped(), vector, serverZone);
    }

    private static ValueWriter scalar(DataType type, ColumnVector vector, String serverZone) {
        if (!(vector instanceof FixedVector fixed)) {
            return new StringWriter(type, vector);
        }
        if (type instanceof IntegerType || type instanceof DecimalType) {
            return new ExactNumberWriter((FixedType) type, fixed);
        }
        if (type instanceof FloatType) {
            return new FloatWriter(type, fixed);
        }
        if (type instanceof DateType date) {
            return new DateWriter(date, fixed);
        }
        if (type instanceof DateTimeType time) {
            return new DateTimeWriter(
                    time, fixed, ZoneId.of(time.zone().isEmpty() ? serverZone : time.zone(), ZoneId.SHORT_IDS));
        }
        if (type instanceof AddressType) {
            return new AddressWriter(type, fixed);
        }
        if (type instanceof BoolType) {
            return new BoolWriter(type, fixed);
        }
        if (type instanceof EnumType names) {
            return new EnumWriter(names, fixed);
        }
        return type instanceof UuidType ? new UuidWriter(type, fixed) : new StringWriter(type, vector);
    }

    public final boolean accepts(ValueKind kind) {
        return kinds.contains(kind);
    }

    /** Sets what a NULL does to a type that is not Nullable, in place of an error. */
    public final void onNull(Runnable append) {
        inPlaceOfNull = append;
    }

    public final void addNull() {
        if (nullable != null) {
            nullable.addZero();
        } else if (inPlaceOfNull != null) {
            inPlaceOfNull.run();
        } else {
            throw new ValueException("a value is NULL or empty, and " + type.name() + " is not Nullable");
        }
    }

    /** Appends what an INSERT stores in a column that it leaves out and that declares no DEFAULT. */
    public final void addOmitted() {
        if (nullable == null) {
            addTypeDefault();
        } else {
            nullable.addZero();
        }
    }

    public void addLong(long value) {
        throw misfit(value);
    }

    /** Appends 64 bits that stand for an unsigned number. */
    public void addUnsigned(long bits) {
        if (bits >= 0) {
            addLong(bits);
        } else {
            addDecimal(new BigDecimal(Long.toUnsignedString(bits)));
        }
    }

    public void addFloat(float value) {
        addDouble(Double.parseDouble(Float.toString(value)));
    }

    public void addDouble(double value) {
        throw misfit(value);
    }

    public void addDecimal(long unscaled, int scale) {
        addDecimal(BigDecimal.valueOf(unscaled, scale));
    }

    public void addDecimal(BigDecimal value) {
        throw misfit(value);
    }

    public void addBoolean(boolean value) {
        addLong(value ? 1 : 0);
    }

    public void addDate(long epochDay) {
        throw misfit(LocalDate.ofEpochDay(epochDay));
    }

    public void addInstant(long epochSecond, int nanos) {
        throw misfit(Instant.ofEpochSecond(epochSecond, nanos));
    }

    public void addLocalTime(LocalDateTime time) {
        throw misfit(time);
    }

    /** Appends UTF-8 text. For anything but a string, blank text is NULL, and so is the word NULL. */
    public void addText(byte[] bytes, int from, int length) {
        String text = new String(bytes, from, length, UTF_8).strip();
        if (text.isEmpty() || text.equalsIgnoreCase("null") || text.equals("\\N")) {
            addBlank();
        } else {
            parse(text);
        }
    }

    /** Appends the text of each of the first {@code count} rows listed, for a source that has a dictionary. */
    public void addTexts(StringVector texts, int[] rows, int count) {
        for (int i = 0; i < count; i++) {
            addText(texts.data().array(), texts.start(rows[i]), texts.end(rows[i]) - texts.start(rows[i]));
        }
    }

    /** Appends the value that the parser is at. A number keeps all its digits. */
    public final void addJson(JsonParser json) throws IOException {
        if (json.currentToken() == JsonToken.VALUE_NULL) {
            addNull();
        } else if (json.currentToken().isScalarValue()) {
            addText(json.getText());
        } else {
            addJsonStructure(json);
        }
    }

    void addJsonStructure(JsonParser json) throws IOException {
        throw new ValueException(
                (json.isExpectedStartArrayToken() ? "an array" : "an object") + " does not fit " + type.name());
    }

    public final void addText(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        addText(bytes, 0, bytes.length);
    }

    void addBlank() {
        addNull();
    }

    void parse(String text) {
        throw misfit(text);
    }

    void addTypeDefault() {
        addLong(0);
    }

    final ValueException misfit(Object value) {
        return new ValueException(value, "does not fit " + type.name());
    }
}
