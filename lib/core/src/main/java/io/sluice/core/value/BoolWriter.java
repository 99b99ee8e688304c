package io.sluice.core.value;

import io.sluice.core.type.DataType;
import io.sluice.core.vector.FixedVector;
import java.util.Locale;

final class BoolWriter extends ValueWriter {
    private final FixedVector vector;

    BoolWriter(DataType type, FixedVector vector) {
        super(type, ValueKind.BOOLEAN, ValueKind.INTEGER);
        this.vector = vector;
    }

    @Override
    public void addLong(long value) {
        if (value != 0 && value != 1) {
            throw misfit(value);
        }
        vector.add(value);
    }

    @Override
    void parse(String text) {
        switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "on", "1" -> addLong(1);
            case "false", "f", "no", "n", "off", "0" -> addLong(0);
            default -> throw misfit(text);
        }
    }
}
