package io.sluice.core.value;

import io.sluice.core.type.DataType;
import io.sluice.core.vector.FixedVector;
import java.util.HexFormat;

final class UuidWriter extends ValueWriter {
    private static final int DIGITS = 32;

    private final FixedVector vector;

    UuidWriter(DataType type, FixedVector vector) {
        super(type);
        this.vector = vector;
    }

    @Override
    void parse(String text) {
        long high = 0;
        long low = 0;
        int digits = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (HexFormat.isHexDigit(c)) {
                high = high << 4 | low >>> 60;
                low = low << 4 | HexFormat.fromHexDigit(c);
                digits++;
            } else if (c != '-' || digits < 8 || digits > 20 || digits % 4 != 0 || text.charAt(i - 1) == '-') {
                throw misfit(text);
            }
        }
        if (digits != DIGITS) {
            throw misfit(text);
        }
        vector.data().writeLong(high);
        vector.data().writeLong(low);
    }

    @Override
    void addTypeDefault() {
        vector.addZero();
    }
}
