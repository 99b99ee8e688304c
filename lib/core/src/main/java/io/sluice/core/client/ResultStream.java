package io.sluice.core.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A result that remembers how it ended. A query that fails after its first bytes keeps status 200: the server appends
 * the error between two {@code __exception__} lines, and then cuts the connection.
 */
final class ResultStream extends InputStream {
    private static final int TAIL_BYTES = 1 << 15;
    private static final Pattern ERROR =
            Pattern.compile("__exception__\\s+(\\w+)\\s+(Code: .*)\\s\\d+ \\1\\s", Pattern.DOTALL);

    private final InputStream in;
    private final byte[] tail = new byte[2 * TAIL_BYTES];
    private int tailSize;

    ResultStream(InputStream in) {
        this.in = in;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
        int count = in.read(bytes, from, Math.min(length, TAIL_BYTES));
        if (count > 0) {
            if (tailSize + count > tail.length) {
                System.arraycopy(tail, tailSize - TAIL_BYTES, tail, 0, TAIL_BYTES);
                tailSize = TAIL_BYTES;
            }
            System.arraycopy(bytes, from, tail, tailSize, count);
            tailSize += count;
        }
        return count;
    }

    /** The server's error after a failed read, or the empty string. */
    String trailingError() {
        try {
            readNBytes(TAIL_BYTES);
        } catch (IOException expected) {
            // the connection is cut after the error
        }
        Matcher error = ERROR.matcher(new String(tail, 0, tailSize, UTF_8));
        return error.find() ? error.group(2) : "";
    }
}
