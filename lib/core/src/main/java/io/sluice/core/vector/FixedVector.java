package io.sluice.core.vector;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.type.DataType.FixedType;
import io.sluice.core.type.DataType.ValueOrder;

/** Fixed-width values, laid out as ClickHouse stores and sends them. */
public final class FixedVector implements ScalarVector {
    private final ByteSink data = new ByteSink();
    private final int width;
    private final ValueOrder order;
    /** The bits of a value that is at most eight bytes wide. The array's slack allows reading all eight. */
    private final long mask;

    private final long signBit;
    private final boolean smallInteger;

    public FixedVector(FixedType type) {
        this.width = type.widthBytes();
        this.order = type.order();
        this.mask = -1L >>> (64 - 8 * Math.min(width, 8));
        this.signBit = order == ValueOrder.SIGNED ? Long.highestOneBit(mask) : 0;
        this.smallInteger = width <= 8 && (order == ValueOrder.SIGNED || order == ValueOrder.UNSIGNED);
    }

    public ByteSink data() {
        return data;
    }

    public int widthBytes() {
        return width;
    }

    /** Appends the low bytes of a number, to a vector at most eight bytes wide. */
    public void add(long value) {
        data.writeNumber(value, width);
    }

    /** Appends a signed number to a vector of any width. */
    public void addExtended(long value) {
        data.writeNumber(value, Math.min(width, 8));
        for (int at = 8; at < width; at += 8) {
            data.writeLong(value >> 63);
        }
    }

    /** The bits of a value at most eight bytes wide, without sign extension. */
    public long getBits(int row) {
        return Bytes.getLong(data.array(), row * width) & mask;
    }

    /** The same as a signed number. */
    public long getSigned(int row) {
        int spare = 64 - 8 * width;
        return getBits(row) << spare >> spare;
    }

    /** A value of any width, as {@link java.math.BigInteger} takes it. */
    public byte[] getBigEndian(int row) {
        byte[] bytes = new byte[width];
        for (int i = 0; i < width; i++) {
            bytes[i] = data.array()[(row + 1) * width - 1 - i];
        }
        return bytes;
    }

    /** How many 64-bit words {@link #orderedWords} cuts a value into. */
    public int words() {
        return (width + 7) / 8;
    }

    /** A piece of a value such that values order as their pieces do, compared as unsigned numbers from word 0 on. */
    private long orderedWord(int row, int word) {
        return smallInteger ? getBits(row) ^ signBit : otherOrderedWord(row, word);
    }

    /** Puts the given word of {@code count} rows, listed from {@code rows[from]} on, into {@code words} from {@code at} on. */
    public void orderedWords(int[] rows, int from, int count, int word, long[] words, int at) {
        if (!smallInteger) {
            for (int i = 0; i < count; i++) {
                words[at + i] = otherOrderedWord(rows[from + i], word);
            }
            return;
        }
        byte[] source = data.array();
        for (int i = 0; i < count; i++) {
            words[at + i] = (Bytes.getLong(source, rows[from + i] * width) & mask) ^ signBit;
        }
    }

    private long otherOrderedWord(int row, int word) {
        int length = Math.min(8, width - 8 * word);
        if (order == ValueOrder.BYTEWISE) {
            return Long.reverseBytes(Bytes.getUnsigned(data.array(), row * width + 8 * word, length));
        }
        long bits = Bytes.getUnsigned(data.array(), (row + 1) * width - 8 * word - length, length);
        if (order == ValueOrder.FLOATING) {
            // Adding zero turns -0 into 0, which the engine holds equal; doubleToLongBits makes all NaNs one.
            long canonical = Double.doubleToLongBits(toDouble(bits) + 0.0);
            return canonical ^ ((canonical >> 63) | Long.MIN_VALUE);
        }
        return word == 0 ? bits ^ signBit : bits;
    }

    @Override
    public int compare(int rowA, int rowB) {
        int result = Long.compareUnsigned(orderedWord(rowA, 0), orderedWord(rowB, 0));
        for (int word = 1; result == 0 && word < words(); word++) {
            result = Long.compareUnsigned(orderedWord(rowA, word), orderedWord(rowB, word));
        }
        return result;
    }

    /** Writes the values of {@code rows[from..to)}. */
    public void gather(int[] rows, int from, int to, ByteSink out) {
        gather(data.array(), rows, from, to, out.reserve((long) (to - from) * width), out.size());
        out.advance((to - from) * width);
    }

    /** Both arrays must have slack. */
    private void gather(byte[] source, int[] rows, int from, int to, byte[] target, int start) {
        int at = start;
        if (width <= 8) {
            for (int i = from; i < to; i++, at += width) {
                Bytes.putLong(target, at, Bytes.getLong(source, rows[i] * width));
            }
        } else {
            for (int i = from; i < to; i++, at += width) {
                ByteSink.copy(source, rows[i] * width, target, at, width);
            }
        }
    }

    @Override
    public void writeValue(int row, ByteSink out) {
        out.write(data.array(), row * width, width);
    }

    @Override
    public void addFrom(ColumnVector source, int row) {
        source.writeValue(row, data);
    }

    @Override
    public void addFrom(ColumnVector source, int[] rows) {
        ((FixedVector) source).gather(rows, 0, rows.length, data);
    }

    @Override
    public void addZero() {
        if (width <= 8) {
            add(0);
        } else {
            data.writeZeros(width);
        }
    }

    @Override
    public int size() {
        return data.size() / width;
    }

    @Override
    public long usedBytes() {
        return data.size();
    }

    @Override
    public void reserveFactor(double factor) {
        data.reserveFactor(factor);
    }

    @Override
    public void reorder(int first, int[] sources, ByteSink scratch) {
        int bytes = sources.length * width;
        scratch.clear();
        scratch.write(data.array(), first * width, bytes);
        byte[] both = scratch.reserve(bytes);
        gather(both, sources, 0, sources.length, both, bytes);
        System.arraycopy(both, bytes, data.array(), first * width, bytes);
    }

    @Override
    public long heldBytes() {
        return data.array().length;
    }

    @Override
    public void release() {
        data.release();
    }

    @Override
    public void clear() {
        data.clear();
    }

    private double toDouble(long bits) {
        return width == 4 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }
}
