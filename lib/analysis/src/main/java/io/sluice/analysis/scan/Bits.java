package io.sluice.analysis.scan;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** Bitmaps over rows: row r is bit {@code r % 64} of word {@code r / 64}. Only a result is changed in place. */
public final class Bits {
    private Bits() {}

    public static int words(int rows) {
        return (rows + 63) >>> 6;
    }

    public static long[] all(int rows) {
        long[] all = new long[words(rows)];
        Arrays.fill(all, -1L);
        if (rows > 0) {
            all[all.length - 1] >>>= -rows;
        }
        return all;
    }

    public static long[] of(int rows, IntPredicate test) {
        long[] bits = new long[words(rows)];
        for (int row = 0; row < rows; row++) {
            bits[row >>> 6] |= (test.test(row) ? 1L : 0) << row;
        }
        return bits;
    }

    /** Sets the rows from {@code first} up to and including {@code last}. */
    public static void fill(long[] result, int first, int last) {
        long mask = -1L << first;
        for (int word = first >>> 6; word < last >>> 6; word++, mask = -1L) {
            result[word] |= mask;
        }
        result[last >>> 6] |= mask & -1L >>> ~last;
    }

    /** One bit of each of 64 bytes, from a little-endian buffer. The product gathers eight of them in its top byte. */
    public static long pack(ByteBuffer bytes, int from, int bit) {
        long word = 0;
        for (int i = 0; i < 64; i += 8) {
            word |= ((bytes.getLong(from + i) >>> bit & 0x0101010101010101L) * 0x0102040810204080L) >>> 56 << i;
        }
        return word;
    }

    public static boolean has(long[] bits, int row) {
        return (bits[row >>> 6] >>> row & 1) != 0;
    }

    public static boolean isEmpty(long[] bits) {
        return next(bits, 0) < 0;
    }

    public static int count(long[] bits) {
        int count = 0;
        for (long word : bits) {
            count += Long.bitCount(word);
        }
        return count;
    }

    public static int[] rows(long[] bits) {
        return rows(bits, 0);
    }

    private static int[] rows(long[] bits, int first) {
        int[] rows = new int[count(bits)];
        for (int word = 0, at = 0; word < bits.length; word++) {
            for (long left = bits[word]; left != 0; left &= left - 1) {
                rows[at++] = first + (word << 6) + Long.numberOfTrailingZeros(left);
            }
        }
        return rows;
    }

    /** The set rows from {@code from} up to but not including {@code to}. */
    public static int[] rows(long[] bits, int from, int to) {
        if (from >= to) {
            return new int[0];
        }
        long[] part = Arrays.copyOfRange(bits, from >>> 6, words(to));
        part[0] &= -1L << from;
        part[part.length - 1] &= -1L >>> -to;
        return rows(part, from & -64);
    }

    /** The set row that has so many before it. */
    public static int select(long[] bits, int before) {
        int word = 0;
        int left = before;
        for (; Long.bitCount(bits[word]) <= left; word++) {
            left -= Long.bitCount(bits[word]);
        }
        long rest = bits[word];
        for (; left > 0; left--) {
            rest &= rest - 1;
        }
        return (word << 6) + Long.numberOfTrailingZeros(rest);
    }

    /** The first set row at or after {@code from}, or -1. */
    public static int next(long[] bits, int from) {
        return next(bits, from, (bits.length << 6) - 1);
    }

    /** The first set row from {@code from} up to and including {@code last}, or -1. */
    static int next(long[] bits, int from, int last) {
        long mask = -1L << from;
        for (int word = from >> 6; word <= last >> 6; word++, mask = -1L) {
            if ((bits[word] & mask) != 0) {
                int row = (word << 6) + Long.numberOfTrailingZeros(bits[word] & mask);
                return row <= last ? row : -1;
            }
        }
        return -1;
    }

    /** The last set row at or before {@code from}, or -1. */
    static int previous(long[] bits, int from) {
        long mask = -1L >>> ~from;
        for (int word = from >> 6; word >= 0; word--, mask = -1L) {
            if ((bits[word] & mask) != 0) {
                return (word << 6) + 63 - Long.numberOfLeadingZeros(bits[word] & mask);
            }
        }
        return -1;
    }

    public static long[] and(long[] left, long[] right) {
        long[] result = new long[left.length];
        for (int word = 0; word < result.length; word++) {
            result[word] = left[word] & right[word];
        }
        return result;
    }

    public static long[] andNot(long[] left, long[] right) {
        long[] result = new long[left.length];
        for (int word = 0; word < result.length; word++) {
            result[word] = left[word] & ~right[word];
        }
        return result;
    }

    public static long[] or(long[] left, long[] right) {
        long[] result = new long[left.length];
        for (int word = 0; word < result.length; word++) {
            result[word] = left[word] | right[word];
        }
        return result;
    }

    /**
     * The rows that come after a set row of their own run, where {@code ends} marks each run's last row.
     *
     * <p>These are the carries of an addition. With ones on all rows of a run but its last, adding the run's bits
     * carries from the first of them through to that last row, where the carry stops.
     */
    static long[] after(long[] bits, long[] ends) {
        return after(bits, ends, new long[ends.length]);
    }

    /** As {@link #after(long[], long[])}, into an array that is at least as long as {@code ends}. */
    static long[] after(long[] bits, long[] ends, long[] result) {
        long carry = 0;
        for (int word = 0; word < ends.length; word++) {
            long inner = ~ends[word];
            long set = bits[word] & inner;
            long carries = (inner + set + carry) ^ inner ^ set;
            carry = (set | (carries & inner)) >>> 63;
            result[word] = carries;
        }
        return result;
    }

    /** The first set row of each run. */
    public static long[] firsts(long[] bits, long[] ends) {
        return andNot(bits, after(bits, ends));
    }

    /** The last row of each run that has a set row. */
    static long[] toEnds(long[] bits, long[] ends) {
        return toEnds(bits, ends, new long[ends.length]);
    }

    static long[] toEnds(long[] bits, long[] ends, long[] result) {
        // The first loop carries nothing from word to word, and so is vectorized. Few runs cross into the next word.
        for (int word = 0; word < ends.length; word++) {
            long inner = ~ends[word];
            result[word] = ((inner + (bits[word] & inner)) | bits[word]) & ends[word];
        }
        boolean open = false;
        for (int word = 0; word < ends.length - 1; word++) {
            if (ends[word] >= 0) {
                long tail = ends[word] == 0 ? -1L : -Long.highestOneBit(ends[word]) << 1;
                open = (bits[word] & tail) != 0 || (open && ends[word] == 0 && ends[word - 1] >= 0);
                result[word + 1] |= open ? Long.lowestOneBit(ends[word + 1]) : 0;
            }
        }
        return result;
    }
}
