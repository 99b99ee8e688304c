package io.sluice.core.value;

import io.sluice.core.type.DataType.DecimalType;
import io.sluice.core.type.DataType.FixedType;
import io.sluice.core.type.DataType.ValueOrder;
import io.sluice.core.vector.FixedVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.stream.LongStream;

/** Integers and decimals: an integer is a decimal of scale 0. A value that would lose a digit is an error. */
final class ExactNumberWriter extends ValueWriter {
    /** All that a long holds. */
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> 10 * power).limit(19).toArray();

    private final FixedVector vector;
    private final int scale;
    private final BigInteger min;
    private final BigInteger max;
    /** The part of the range that a long can hold. */
    private final long fastMin;

    private final long fastMax;
    private final boolean isUInt64;

    ExactNumberWriter(FixedType type, FixedVector vector) {
        super(type, ValueKind.INTEGER, ValueKind.FLOAT, ValueKind.DECIMAL, ValueKind.BOOLEAN);
        this.vector = vector;
        boolean signed = type.order() == ValueOrder.SIGNED;
        if (type instanceof DecimalType decimal) {
            scale = decimal.scale();
            max = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
            min = max.negate();
        } else {
            scale = 0;
            max = BigInteger.ONE
                    .shiftLeft(8 * type.widthBytes() - (signed ? 1 : 0))
                    .subtract(BigInteger.ONE);
            min = signed ? max.not() : BigInteger.ZERO;
        }
        isUInt64 = type.widthBytes() == 8 && !signed;
        fastMin = min.max(BigInteger.valueOf(Long.MIN_VALUE)).longValue();
        fastMax = max.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    @Override
    public void addLong(long value) {
        addDecimal(value, 0);
    }

    @Override
    public void addUnsigned(long bits) {
        if (isUInt64) {
            vector.add(bits);
        } else {
            super.addUnsigned(bits);
        }
    }

    @Override
    public void addDecimal(long unscaled, int valueScale) {
        if (valueScale == scale && unscaled >= fastMin && unscaled <= fastMax) {
            vector.addExtended(unscaled);
        } else {
            addRescaled(unscaled, valueScale);
        }
    }

    private void addRescaled(long unscaled, int valueScale) {
        int shift = scale - valueScale;
        long factor = shift > 0 && shift < POWERS_OF_TEN.length ? POWERS_OF_TEN[shift] : 0;
        if (factor > 0 && Math.multiplyHigh(unscaled, factor) == (unscaled * factor) >> 63) {
            addDecimal(unscaled * factor, scale);
        } else {
            addDecimal(BigDecimal.valueOf(unscaled, valueScale));
        }
    }

    /** Plain digits, with a minus sign or a point, are read where they lie. */
    @Override
    public void addText(byte[] bytes, int from, int length) {
        boolean negative = length > 0 && bytes[from] == '-';
        int end = from + length;
        int at = negative ? from + 1 : from;
        int point = -1;
        int digits = 0;
        long value = 0;
        for (; at < end && digits < POWERS_OF_TEN.length; at++) {
            if (bytes[at] >= '0' && bytes[at] <= '9') {
                value = 10 * value + bytes[at] - '0';
                digits++;
            } else if (bytes[at] == '.' && point < 0) {
                point = at;
            } else {
                break;
            }
        }
        if (at == end && digits > 0 && value >= 0) {
            addDecimal(negative ? -value : value, point < 0 ? 0 : end - point - 1);
        } else {
            super.addText(bytes, from, length);
        }
    }

    @Override
    public void addDouble(double value) {
        if (!Double.isFinite(value)) {
            throw misfit(value);
        }
        // A whole number is taken exactly, and a fraction as it prints.
        addDecimal(value == Math.rint(value) ? new BigDecimal(value) : BigDecimal.valueOf(value));
    }

    @Override
    public void addFloat(float value) {
        if (value == Math.rint(value)) {
            addDouble(value);
        } else {
            super.addFloat(value);
        }
    }

    @Override
    public void addDecimal(BigDecimal value) {
        BigInteger unscaled;
        try {
            unscaled = value.setScale(scale, RoundingMode.UNNECESSARY).unscaledValue();
        } catch (ArithmeticException e) {
            throw misfit(value);
        }
        if (unscaled.compareTo(min) < 0 || unscaled.compareTo(max) > 0) {
            throw misfit(value);
        }
        for (int at = 0; at < vector.widthBytes(); at += 8) {
            vector.data().writeNumber(unscaled.shiftRight(8 * at).longValue(), Math.min(8, vector.widthBytes()));
        }
    }

    @Override
    void parse(String text) {
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            addBoolean(Boolean.parseBoolean(text));
        } else {
            addDecimal(NumberText.parse(text));
        }
    }
}
