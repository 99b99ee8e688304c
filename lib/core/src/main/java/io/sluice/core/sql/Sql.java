package io.sluice.core.sql;

import static java.util.stream.Collectors.joining;

import java.util.Collection;

/** The one place where users' text becomes part of a statement. */
public final class Sql {
    private static final String CONTROLS = "\n\r\t\b\f\0";
    private static final String CONTROL_LETTERS = "nrtbf0";

    private Sql() {}

    public static String identifier(String name) {
        return quote(name, '`');
    }

    public static String literal(String text) {
        return quote(text, '\'');
    }

    public static String literals(Collection<String> texts) {
        return texts.stream().map(Sql::literal).collect(joining(", ", "[", "]"));
    }

    /** What a character stands for after a backslash. */
    public static char unescape(char escaped) {
        int control = CONTROL_LETTERS.indexOf(escaped);
        return control < 0 ? escaped : CONTROLS.charAt(control);
    }

    private static String quote(String text, char mark) {
        StringBuilder out = new StringBuilder().append(mark);
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int control = CONTROLS.indexOf(c);
            if (control >= 0 || c == mark || c == '\\') {
                out.append('\\');
            }
            out.append(control < 0 ? c : CONTROL_LETTERS.charAt(control));
        }
        return out.append(mark).toString();
    }
}
