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

    public static final String METADATA_VERSION = "metadata_version.txt";

    /** How the name of a projection's directory ends. It holds files as a part does. */
    public static final String PROJECTION = ".proj";

    public static final Set<String> REQUIRED = Set.of(Checksums.FILE, COLUMNS);

    /** The files that {@link Checksums} need not list. */
    public static final Set<String> UNLISTED =
            Set.of(Checksums.FILE, COLUMNS, DEFAULT_CODEC, METADATA_VERSION, "columns_substreams.txt");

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
