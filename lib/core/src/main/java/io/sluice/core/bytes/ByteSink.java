package io.sluice.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing byte array. Hot loops call {@link #reserve}, fill the array themselves and then {@link #advance}. */
public final class ByteSink {
    /** Room past every reservation, so that a short value can be moved as whole words. */
    public static final int SLACK_BYTES = 16;

    private static final int INITIAL_BYTES = 64;

    private byte[] array = new byte[INITIAL_BYTES];
    private int size;

    public byte[] array() {
        return array;
    }

    public int size() {
        return size;
    }

    public void clear() {
        size = 0;
    }

    /** Clears the sink, and gives up its array. */
    public void release() {
        array = new byte[INITIAL_BYTES];
        size = 0;
    }

    /** The array, with room for this many more bytes. */
    public byte[] reserve(long bytes) {
        if (size + bytes + SLACK_BYTES > array.length) {
            grow(bytes);
        }
        return array;
    }

    public void reserveFactor(double factor) {
        reserve((long) (size * (factor - 1)));
    }

    private void grow(long bytes) {
        array = Arrays.copyOf(array, Bytes.grow(array.length, size + bytes + SLACK_BYTES));
    }

    public void advance(int bytes) {
        size += bytes;
    }

    public void writeByte(int value) {
        reserve(1)[size++] = (byte) value;
    }

    public void writeLong(long value) {
        writeNumber(value, 8);
    }

    /** Writes the low {@code width} bytes, at most eight. */
    public void writeNumber(long value, int width) {
        Bytes.putLong(reserve(width), size, value);
        size += width;
    }

    /** LEB128. */
    public void writeVarint(long value) {
        long rest = value;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            writeByte((int) rest | 0x80);
        }
        writeByte((int) rest);
    }

    public void write(byte[] source, int from, int length) {
        copy(source, from, reserve(length), size, length);
        size += length;
    }

    public void writeString(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        writeVarint(bytes.length);
        write(bytes, 0, bytes.length);
    }

    public void writeZeros(int length) {
        Arrays.fill(reserve(length), size, size + length, (byte) 0);
        size += length;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(array, size);
    }

    /** Copies into an array that has slack, and may overwrite the slack. */
    public static void copy(byte[] source, int from, byte[] target, int to, int length) {
        if (length <= SLACK_BYTES && from + SLACK_BYTES <= source.length) {
            Bytes.putLong(target, to, Bytes.getLong(source, from));
            Bytes.putLong(target, to + 8, Bytes.getLong(source, from + 8));
        } else {
            System.arraycopy(source, from, target, to, length);
        }
    }
}
