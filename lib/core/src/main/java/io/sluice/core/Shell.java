package io.sluice.core;

/** For text that a POSIX shell will read. */
public final class Shell {
    private Shell() {}

    public static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
