package io.sluice.core.protocol;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The forms of the names in a request. They become parts of paths, so nothing else is let in. */
public final class Names {
    private static final Pattern LOAD_ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,99}");
    private static final Pattern TOKEN = Pattern.compile("[0-9a-f]{32}");
    private static final Pattern PARTITION_ID = Pattern.compile("[A-Za-z0-9-]{1,200}");
    private static final Pattern FILE = Pattern.compile("([\\w%][\\w% -]{0,249}\\.proj/)?[\\w%][\\w%.-]{0,254}");

    private Names() {}

    /** A new name for a run or an upload. */
    public static String newToken() {
        return UUID.randomUUID().toString().replace("-", "");
    }

    public static String loadId(@Nullable String text) {
        return check(text, LOAD_ID, "load id (up to 100 letters, digits, '.', '_' and '-')");
    }

    public static String token(@Nullable String text) {
        return check(text, TOKEN, "token");
    }

    public static String partitionId(@Nullable String text) {
        return check(text, PARTITION_ID, "partition id");
    }

    /** It may start with the directory of a projection. */
    public static String file(@Nullable String text) {
        return check(text, FILE, "name for a part's file");
    }

    private static String check(@Nullable String text, Pattern form, String what) {
        if (text == null || !form.matcher(text).matches()) {
            throw new SluiceException(Sql.literal(String.valueOf(text)) + " is not a valid " + what);
        }
        return text;
    }
}
