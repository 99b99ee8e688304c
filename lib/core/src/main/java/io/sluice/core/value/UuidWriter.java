package io.sluice.core.value;

import io.sluice.core.type.DataType;
import io.sluice.core.vector.FixedVector;
import java.util.HexFormat;
import java.util.regex.Pattern;

final class UuidWriter extends ValueWriter {
    private static final Pattern FORM = Pattern.compile("\\p{XDigit}{8}(?:-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");

    private final FixedVector vector;

    UuidWriter(DataType type, FixedVector vector) {
        super(type);
        this.vector = vector;
    }

    @Override
    void parse(String text) {
        if (!FORM.matcher(text).matches()) {
            throw misfit(text);
        }
        String digits = text.replace("-", "");
        vector.data().writeLong(HexFormat.fromHexDigitsToLong(digits, 0, 16));
        vector.data().writeLong(HexFormat.fromHexDigitsToLong(digits, 16, 32));
    }

    @Override
    void addTypeDefault() {
        vector.addZero();
    }
}
