package io.sluice.core.part;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Set;

/** The names of a part's files. */
public final class PartFiles {
    public static final int MAX_NAME_BYTES = 255;

    public static final String IDENTITY = "uuid.txt";
    static final String COLUMNS = "columns.txt";
    static final String DEFAULT_CODEC = "default_compression_codec.txt";

    /** The files that every part has and {@link Checksums} does not list. */
    public static final Set<String> UNLISTED = Set.of(Checksums.FILE, COLUMNS, DEFAULT_CODEC);

    private PartFiles() {}

    /** A column's name as part of a file name: bytes outside {@code [A-Za-z0-9_]} become {@code %XX}. */
    public static String escape(String name) {
        StringBuilder escaped = new StringBuilder();
        for (byte b : name.getBytes(UTF_8)) {
            if (b > 0 && (b == '_' || Character.isLetterOrDigit(b))) {
                escaped.append((char) b);
            } else {
                escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
            }
        }
        return escaped.toString();
    }
}
