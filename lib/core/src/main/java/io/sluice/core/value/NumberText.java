package io.sluice.core.value;

import java.math.BigDecimal;

/** Reads numbers as programs write them: digits, a decimal point, an exponent. */
final class NumberText {
    /** Far beyond any column's range, and small enough that rescaling stays cheap. */
    private static final int MAX_DIGITS = 2000;

    private NumberText() {}

    static BigDecimal parse(String text) {
        try {
            BigDecimal value = text.length() > MAX_DIGITS ? null : new BigDecimal(text);
            if (value == null || Math.abs((long) value.scale()) > MAX_DIGITS) {
                throw new ValueException(text, "has too many digits");
            }
            return value;
        } catch (NumberFormatException e) {
            throw new ValueException(
                    text,
                    text.contains(",")
                            ? "is ambiguous: a comma may mark decimals or thousands; write numbers as 1234.5"
                            : "is not a number");
        }
    }
}
