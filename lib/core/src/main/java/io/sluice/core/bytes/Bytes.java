package io.sluice.core.bytes;

import io.sluice.core.SluiceException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Little-endian numbers at any offset of a byte array. */
public final class Bytes {
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 16;

    private Bytes() {}

    public static short getShort(byte[] bytes, int at) {
        return (short) SHORT.get(bytes, at);
    }

    public static int getInt(byte[] bytes, int at) {
        return (int) INT.get(bytes, at);
    }

    public static long getLong(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at);
    }

    /** The unsigned number in up to eight bytes. */
    public static long getUnsigned(byte[] bytes, int at, int width) {
        if (at + 8 <= bytes.length && width > 0) {
            return getLong(bytes, at) & (-1L >>> (64 - 8 * width));
        }
        long value = 0;
        for (int i = width - 1; i >= 0; i--) {
            value = value << 8 | (bytes[at + i] & 0xFF);
        }
        return value;
    }

    public static void putShort(byte[] bytes, int at, short value) {
        SHORT.set(bytes, at, value);
    }

    public static void putInt(byte[] bytes, int at, int value) {
        INT.set(bytes, at, value);
    }

    public static void putLong(byte[] bytes, int at, long value) {
        LONG.set(bytes, at, value);
    }

    /** The next length for a growing array. */
    public static int grow(int length, long needed) {
        if (needed > MAX_ARRAY_LENGTH) {
            throw new SluiceException("one column of one block takes over 2 GiB");
        }
        return (int) Math.min(MAX_ARRAY_LENGTH, Math.max(needed, length + length / 2L));
    }
}
