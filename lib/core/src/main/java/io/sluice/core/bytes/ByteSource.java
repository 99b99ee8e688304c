package io.sluice.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Buffered little-endian reading. A stream that ends inside a value is an {@link EOFException}. */
public final class ByteSource {
    private final InputStream in;
    private final byte[] buffer = new byte[1 << 14];
    private int at;
    private int end;

    public ByteSource(InputStream in) {
        this.in = in;
    }

    public boolean atEnd() throws IOException {
        if (at == end) {
            at = 0;
            end = Math.max(0, in.read(buffer));
        }
        return at == end;
    }

    public int readByte() throws IOException {
        if (atEnd()) {
            throw endsEarly();
        }
        return buffer[at++] & 0xFF;
    }

    /** An unsigned number of up to eight bytes. */
    public long readNumber(int width) throws IOException {
        if (end - at >= width) {
            at += width;
            return Bytes.getUnsigned(buffer, at - width, width);
        }
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (long) readByte() << (8 * i);
        }
        return value;
    }

    public long readLong() throws IOException {
        return readNumber(8);
    }

    public long readVarint() throws IOException {
        long value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new IOException("a length does not end");
    }

    /** A varint that must lie between 0 and {@code max}. */
    public int readCount(int max) throws IOException {
        long count = readVarint();
        if (count < 0 || count > max) {
            throw new IOException("a length of " + Long.toUnsignedString(count) + " is over the limit of " + max);
        }
        return (int) count;
    }

    /** Behind their varint length. */
    public byte[] readBytes(int maxBytes) throws IOException {
        ByteSink bytes = new ByteSink();
        readInto(bytes, readCount(maxBytes));
        return bytes.toByteArray();
    }

    public String readString(int maxBytes) throws IOException {
        return new String(readBytes(maxBytes), UTF_8);
    }

    public void readInto(ByteSink out, long bytes) throws IOException {
        byte[] target = out.reserve(bytes);
        int length = (int) bytes;
        int buffered = Math.min(length, end - at);
        System.arraycopy(buffer, at, target, out.size(), buffered);
        at += buffered;
        if (in.readNBytes(target, out.size() + buffered, length - buffered) < length - buffered) {
            throw endsEarly();
        }
        out.advance(length);
    }

    private static EOFException endsEarly() {
        return new EOFException("the data ends too early");
    }
}
