package io.sluice.analysis.query;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.scan.Totals;
import java.util.List;

/** A column of a result. */
public record Field(String name, Type type) {
    /** Each says what a row holds for it. Texts have a character for each byte, as {@link Totals.Key} describes. */
    public enum Type {
        /** A String. */
        TEXT,
        /** A list of Strings, of which some may be {@link Totals.Key#NULL}. */
        LABELS,
        /** An Integer. */
        STEP,
        /** A Long. */
        COUNT,
        /** A Double; NaN for NULL. */
        NUMBER,
        /** A Long of seconds since 1970. */
        TIME,
        /** The same, or null. */
        OPTIONAL_TIME,
        /** The bytes of a user's id. */
        USER
    }

    public static String text(String unicode) {
        return new String(unicode.getBytes(UTF_8), ISO_8859_1);
    }

    static String joined(List<String> labels, String separator) {
        return labels.stream()
                .map(label -> label.equals(Totals.Key.NULL) ? "NULL" : label)
                .collect(joining(separator));
    }

    static double ratio(double part, double whole) {
        return whole == 0 ? Double.NaN : part / whole;
    }
}
