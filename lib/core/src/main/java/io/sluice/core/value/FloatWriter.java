package io.sluice.core.value;

import io.sluice.core.type.DataType;
import io.sluice.core.vector.FixedVector;
import java.math.BigDecimal;
import java.util.Locale;

final class FloatWriter extends ValueWriter {
    private final FixedVector vector;
    private final boolean single;

    FloatWriter(DataType type, FixedVector vector) {
        super(type, ValueKind.INTEGER, ValueKind.FLOAT, ValueKind.DECIMAL);
        this.vector = vector;
        this.single = vector.widthBytes() == 4;
    }

    @Override
    public void addLong(long value) {
        addDouble(single ? (double) (float) value : (double) value);
    }

    @Override
    public void addFloat(float value) {
        addDouble(value);
    }

    @Override
    public void addDouble(double value) {
        if (single && Double.isFinite(value) && !Float.isFinite((float) value)) {
            throw misfit(value);
        }
        vector.add(single ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value));
    }

    @Override
    public void addDecimal(BigDecimal value) {
        addFinite(value.toString());
    }

    @Override
    void parse(String text) {
        switch (text.toLowerCase(Locale.ROOT)) {
            case "nan", "-nan" -> addDouble(Double.NaN);
            case "inf", "+inf", "infinity" -> addDouble(Double.POSITIVE_INFINITY);
            case "-inf", "-infinity" -> addDouble(Double.NEGATIVE_INFINITY);
            default -> {
                NumberText.parse(text); // Java's own parser also takes forms such as 1f
                addFinite(text);
            }
        }
    }

    private void addFinite(String text) {
        double value = single ? Float.parseFloat(text) : Double.parseDouble(text);
        if (Double.isInfinite(value)) {
            throw misfit(text);
        }
        addDouble(value);
    }
}
