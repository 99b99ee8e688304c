package io.sluice.core.value;

import io.sluice.core.type.DataType.DecimalType;
import io.sluice.core.type.DataType.FixedType;
import io.sluice.core.type.DataType.ValueOrder;
import io.sluice.core.vector.FixedVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Integers and decimals: an integer is a decimal of scale 0. A value that would lose a digit is an error. */
final class ExactNumberWriter extends ValueWriter {
    private final FixedVector vector;
    private final int scale;
    private final BigInteger min;
    private final BigInteger max;
    /** The part of the range that a long can hold; empty for types wider than a long. */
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
        fastMin = type.widthBytes() > 8 ? 1 : min.longValue();
        fastMax = type.widthBytes() > 8 ? 0 : isUInt64 ? Long.MAX_VALUE : max.longValue();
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
            vector.add(unscaled);
        } else {
            addDecimal(BigDecimal.valueOf(unscaled, valueScale));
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
