package io.sluice.core.value;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;

/** A value that its column cannot hold. The catcher knows the column and the file, and adds them. */
public final class ValueException extends SluiceException {
    private static final long serialVersionUID = 1;
    private static final int SHOWN_CHARS = 100;

    ValueException(String message) {
        super(message);
    }

    ValueException(Object value, String problem) {
        super(show(value) + " " + problem);
    }

    private static String show(Object value) {
        String text = value.toString();
        String shown = text.length() > SHOWN_CHARS ? text.substring(0, SHOWN_CHARS) + "..." : text;
        return value instanceof String ? Sql.literal(shown) : shown;
    }
}
