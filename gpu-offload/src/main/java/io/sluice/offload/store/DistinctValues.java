package io.sluice.offload.store;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.ScalarVector;
import java.util.Arrays;

/** Numbers a column's distinct values, NULL among them, and keeps them in their own type. */
final class DistinctValues {
    private static final int MAX_VALUES = 1 << 29;
    /** Those of the hash table for each value, which is a quarter to half full. */
    private static final int SLOT_BYTES = 12;

    private final ScalarVector values;
    private final ByteSink key = new ByteSink();
    private final ByteSink other = new ByteSink();
    /** Open addressing; a slot holds a code plus one. Only the values themselves are compared, to keep users cheap. */
    private int[] slots = new int[64];

    private volatile long bytes;

    DistinctValues(DataType type) {
        values = ScalarVector.of(type);
    }

    static long expectedBytes(long values, long bytesEach) {
        return values * (bytesEach + SLOT_BYTES);
    }

    /** The value of each code. */
    ScalarVector values() {
        return values;
    }

    long bytes() {
        return bytes;
    }

    void encode(ScalarVector source, int[] codes, int at) {
        int rows = source.size();
        if (source instanceof DictionaryVector coded) {
            int[] known = new int[coded.keys().size()];
            Arrays.fill(known, -1);
            int[] theirs = coded.codes().array();
            for (int row = 0; row < rows; row++) {
                if (known[theirs[row]] < 0) {
                    known[theirs[row]] = code(source, row);
                }
                codes[at + row] = known[theirs[row]];
            }
        } else if (source instanceof NullableVector nullable) {
            for (int row = 0, absent = -1; row < rows; row++) {
                absent = absent < 0 && nullable.isNull(row) ? code(source, row) : absent;
                codes[at + row] = nullable.isNull(row) ? absent : code(source, row);
            }
        } else if (source instanceof FixedVector fixed && fixed.widthBytes() <= 8) {
            for (int row = 0; row < rows; row++) {
                codes[at + row] = row > 0 && fixed.getBits(row) == fixed.getBits(row - 1)
                        ? codes[at + row - 1]
                        : number(fixed, row);
            }
        } else {
            for (int row = 0; row < rows; row++) {
                codes[at + row] = code(source, row);
            }
        }
        bytes = 4L * slots.length + values.usedBytes();
    }

    private int number(FixedVector source, int row) {
        long bits = source.getBits(row);
        FixedVector own = (FixedVector) values;
        int slot = scramble(bits) & (slots.length - 1);
        while (slots[slot] != 0 && own.getBits(slots[slot] - 1) != bits) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slots[slot] != 0 ? slots[slot] - 1 : insert(slot, source, row);
    }

    private int code(ScalarVector source, int row) {
        int slot = hash(source, row) & (slots.length - 1);
        for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            other.clear();
            values.writeValue(slots[slot] - 1, other);
            if (Arrays.equals(key.array(), 0, key.size(), other.array(), 0, other.size())) {
                return slots[slot] - 1;
            }
        }
        return insert(slot, source, row);
    }

    private int insert(int slot, ScalarVector source, int row) {
        int code = values.size();
        if (code == MAX_VALUES) {
            throw new SluiceException("a column has over " + MAX_VALUES + " distinct values on one shard");
        }
        values.addFrom(source, row);
        slots[slot] = code + 1;
        if (2 * (code + 1) > slots.length) {
            slots = new int[2 * slots.length];
            for (int old = 0; old <= code; old++) {
                int free = hash(values, old);
                while (slots[free & (slots.length - 1)] != 0) {
                    free++;
                }
                slots[free & (slots.length - 1)] = old + 1;
            }
        }
        return code;
    }

    /** Leaves the bytes of any but a plain number in {@link #key}. */
    private int hash(ScalarVector vector, int row) {
        if (vector instanceof FixedVector fixed && fixed.widthBytes() <= 8) {
            return scramble(fixed.getBits(row));
        }
        key.clear();
        vector.writeValue(row, key);
        long hash = 0;
        for (int at = 0; at < key.size(); at += 8) {
            hash = Long.rotateLeft(hash * 0x9E3779B97F4A7C15L, 29)
                    + Bytes.getUnsigned(key.array(), at, Math.min(8, key.size() - at));
        }
        return scramble(hash);
    }

    private static int scramble(long bits) {
        long mixed = (bits ^ bits >>> 32) * 0x9E3779B97F4A7C15L;
        return (int) (mixed >>> 32);
    }
}
