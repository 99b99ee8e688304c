package io.sluice.core.type;

import io.sluice.core.sql.Tokens;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** A ClickHouse type. {@link #name} spells it as the server does. */
public sealed interface DataType extends Serializable {
    /**
     * An alias such as Point or SimpleAggregateFunction gives the type that it is stored as.
     *
     * @throws UnsupportedTypeException if Sluice cannot store the type
     */
    static DataType parse(String name) {
        return new TypeParser(false).parse(Tokens.of(name));
    }

    /** As {@link #parse}, with text in place of each type that Sluice cannot store; the server casts from that. */
    static DataType carrierOf(String name) {
        return new TypeParser(true).parse(Tokens.of(name));
    }

    static boolean canStore(String name) {
        try {
            parse(name);
            return true;
        } catch (UnsupportedTypeException e) {
            return false;
        }
    }

    String name();

    /** How the little-endian bytes of two fixed-width values compare. */
    enum ValueOrder {
        SIGNED,
        UNSIGNED,
        FLOATING,
        BYTEWISE
    }

    /** A type whose values all take the same number of bytes. */
    sealed interface FixedType extends DataType {
        int widthBytes();

        default ValueOrder order() {
            return ValueOrder.SIGNED;
        }
    }

    record IntegerType(int widthBytes, boolean signed) implements FixedType {
        public static final IntegerType UINT8 = new IntegerType(1, false);
        public static final IntegerType UINT32 = new IntegerType(4, false);

        @Override
        public String name() {
            return (signed ? "Int" : "UInt") + 8 * widthBytes;
        }

        @Override
        public ValueOrder order() {
            return signed ? ValueOrder.SIGNED : ValueOrder.UNSIGNED;
        }
    }

    record FloatType(String name, int widthBytes) implements FixedType {
        @Override
        public ValueOrder order() {
            return ValueOrder.FLOATING;
        }
    }

    record BoolType(String name) implements FixedType {
        @Override
        public int widthBytes() {
            return 1;
        }
    }

    record DecimalType(String name, int precision, int scale) implements FixedType {
        @Override
        public int widthBytes() {
            return precision <= 9 ? 4 : precision <= 18 ? 8 : precision <= 38 ? 16 : 32;
        }
    }

    /**
     * Days since 1970: Date in two bytes, Date32 in four.
     *
     * @param civil as in Doris: for the years 1 to 9999
     */
    record DateType(String name, int widthBytes, boolean civil) implements FixedType {
        @Override
        public ValueOrder order() {
            return widthBytes == 2 ? ValueOrder.UNSIGNED : ValueOrder.SIGNED;
        }
    }

    /**
     * Ticks of 10^-scale seconds since 1970: DateTime in four bytes, DateTime64 in eight.
     *
     * @param zone empty for the server's
     * @param civil as in Doris: what the zone's clocks show, counted as if it were UTC, for the years 1 to 9999
     */
    record DateTimeType(String name, int widthBytes, int scale, String zone, boolean civil) implements FixedType {
        @Override
        public ValueOrder order() {
            return widthBytes == 4 ? ValueOrder.UNSIGNED : ValueOrder.SIGNED;
        }
    }

    record EnumType(String name, int widthBytes, Map<String, Integer> values) implements FixedType {}

    /** Stored as its high half and then its low half, and compared as one 128-bit number: by the low half first. */
    record UuidType(String name) implements FixedType {
        @Override
        public int widthBytes() {
            return 16;
        }

        @Override
        public ValueOrder order() {
            return ValueOrder.UNSIGNED;
        }
    }

    record FixedStringType(String name, int widthBytes) implements FixedType {
        @Override
        public ValueOrder order() {
            return ValueOrder.BYTEWISE;
        }
    }

    /** IPv4 is a number of four bytes, and IPv6 its sixteen in network order. */
    record AddressType(String name, int widthBytes) implements FixedType {
        @Override
        public ValueOrder order() {
            return widthBytes == 4 ? ValueOrder.UNSIGNED : ValueOrder.BYTEWISE;
        }
    }

    /** @param names the elements' own, or else 1, 2 and so on */
    record TupleType(String name, List<String> names, List<DataType> children) implements DataType {}

    record StringType(String name) implements DataType {}

    record NullableType(String name, DataType inner) implements DataType {}

    record LowCardinalityType(String name, DataType inner) implements DataType {}

    record ArrayType(String name, DataType element) implements DataType {}

    record MapType(String name, DataType key, DataType value) implements DataType {}

    /** This type without LowCardinality and Nullable round it. */
    default DataType unwrapped() {
        if (this instanceof LowCardinalityType low) {
            return low.inner().unwrapped();
        }
        return this instanceof NullableType nullable ? nullable.inner() : this;
    }

    default boolean isNullable() {
        return this instanceof LowCardinalityType low ? low.inner().isNullable() : this instanceof NullableType;
    }

    /** A scalar type without a LowCardinality that is not round a plain String. */
    default DataType asHeld() {
        return this instanceof LowCardinalityType low && !(low.inner() instanceof StringType) ? low.inner() : this;
    }

    default boolean isScalar() {
        return !(this instanceof ArrayType || this instanceof MapType || this instanceof TupleType);
    }

    /** The types of an array's or a tuple's elements, or of a map's keys and values. */
    default List<DataType> children() {
        if (this instanceof MapType map) {
            return List.of(map.key(), map.value());
        }
        return this instanceof ArrayType array ? List.of(array.element()) : List.of();
    }
}
