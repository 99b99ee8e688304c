package io.sluice.core.load;

import io.sluice.core.bytes.Bytes;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.StringVector;
import io.sluice.core.vector.TupleVector;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Tells one input from another where there are no files to go by. Journals hold its results. */
public final class RowDigest {
    private static final long ODD = 0x9E37_79B9_7F4A_7C15L;

    private RowDigest() {}

    /** The sum of a hash of each row, so it depends neither on their order nor on how they are split. */
    public static long of(Block block) {
        long[] hashes = new long[block.rows()];
        block.vectors().forEach(vector -> fold(vector, hashes));
        long sum = 0;
        for (long hash : hashes) {
            sum += mix(hash, 0);
        }
        return sum;
    }

    /** A whole input's, from those of its pieces. */
    public static String text(LongStream pieces) {
        return "rows " + Long.toHexString(pieces.sum());
    }

    /** Mixes each row's value into its hash. */
    private static void fold(ColumnVector vector, long[] hashes) {
        if (vector instanceof FixedVector fixed) {
            foldFixed(fixed, hashes);
        } else if (vector instanceof StringVector strings) {
            byte[] bytes = strings.data().array();
            for (int row = 0; row < hashes.length; row++) {
                hashes[row] = mix(hashes[row], bytes, row == 0 ? 0 : strings.end(row - 1), strings.end(row));
            }
        } else if (vector instanceof DictionaryVector coded) {
            long[] keys = hashes(coded.keys());
            Arrays.setAll(hashes, row -> mix(hashes[row], keys[coded.codes().get(row)]));
        } else if (vector instanceof NullableVector nullable) {
            fold(nullable.nulls(), hashes);
            fold(nullable.values(), hashes);
        } else if (vector instanceof ListVector list) {
            list.children().forEach(child -> foldElements(list.offsets(), hashes(child), hashes));
        } else {
            ((TupleVector) vector).children().forEach(child -> fold(child, hashes));
        }
    }

    private static long[] hashes(ColumnVector vector) {
        long[] hashes = new long[vector.size()];
        fold(vector, hashes);
        return hashes;
    }

    private static void foldFixed(FixedVector vector, long[] hashes) {
        int width = vector.widthBytes();
        for (int row = 0; row < hashes.length; row++) {
            hashes[row] = width <= 8
                    ? mix(hashes[row], vector.getBits(row))
                    : mix(hashes[row], vector.data().array(), row * width, (row + 1) * width);
        }
    }

    private static void foldElements(int[] offsets, long[] elements, long[] hashes) {
        for (int row = 0; row < hashes.length; row++) {
            long hash = mix(hashes[row], offsets[row + 1] - offsets[row]);
            for (int element = offsets[row]; element < offsets[row + 1]; element++) {
                hash = mix(hash, elements[element]);
            }
            hashes[row] = hash;
        }
    }

    /** At least one byte, in an array with slack. */
    private static long mix(long start, byte[] bytes, int from, int to) {
        long hash = start;
        int at = from;
        for (; at + 8 < to; at += 8) {
            hash = mix(hash, Bytes.getLong(bytes, at));
        }
        return mix(hash, Bytes.getLong(bytes, at) & -1L >>> (64 - 8 * (to - at)));
    }

    private static long mix(long hash, long value) {
        long product = ((hash ^ value) + ODD) * ODD;
        return product ^ product >>> 29;
    }
}
