package io.sluice.core.nativeformat;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.LowCardinalityType;

/**
 * LowCardinality values, as the Native format and parts both hold them. A column starts with {@link #VERSION}. Each
 * run of rows is then u64 flags, whose low byte says that indexes take 2^n bytes; with {@link #OWN_KEYS}, a u64 count
 * and the keys; a u64 count of rows; and an index for each.
 */
public final class LowCardinalityFormat {
    public static final long VERSION = 1;
    /** The indexes point into the keys of the part's dictionary stream. */
    public static final long SHARED_KEYS = 0x100;

    public static final long OWN_KEYS = 0x200;

    private LowCardinalityFormat() {}

    /** The flags for a run whose dictionary has this many keys. */
    public static long flags(long kind, int keyCount) {
        return kind | (keyCount <= 1 << 8 ? 0 : keyCount <= 1 << 16 ? 1 : 2);
    }

    static int indexBytes(long flags) {
        return 1 << (flags & 3);
    }

    public static void writeIndexes(int[] indexes, int from, int to, long flags, ByteSink out) {
        int width = indexBytes(flags);
        out.writeLong(to - from);
        byte[] target = out.reserve((long) (to - from) * width);
        int at = out.size();
        for (int i = from; i < to; i++, at += width) {
            Bytes.putInt(target, at, indexes[i]);
        }
        out.advance(at - out.size());
    }

    /** How many LowCardinality types a type holds: their versions all come before its values. */
    static int versionsIn(DataType type) {
        return type instanceof LowCardinalityType
                ? 1
                : type.children().stream()
                        .mapToInt(LowCardinalityFormat::versionsIn)
                        .sum();
    }
}
