package io.sluice.analysis.scan;

import io.sluice.analysis.AnalysisException;
import org.jspecify.annotations.Nullable;

/**
 * The events of some users, whole, ordered by user and then time. Flat arrays and bitmaps with no pointers, so that a
 * GPU can take them as they are.
 *
 * @param span from the earliest tick to just after the latest
 * @param low the low half of each row's offset from the earliest tick
 * @param high the high half, unless that is always zero
 * @param userEnds marks each user's last row
 * @param momentEnds marks the last of the rows that share a user and a time
 */
public record Timeline(Span span, int[] low, int @Nullable [] high, long[] userEnds, long[] momentEnds) {
    public static Timeline of(long[] ticks, long[] userEnds) {
        int rows = ticks.length;
        long first = rows == 0 ? 0 : ticks[0];
        long last = first;
        for (long tick : ticks) {
            first = Math.min(first, tick);
            last = Math.max(last, tick);
        }
        if (last - first < 0 || last + 1 < last) {
            throw new AnalysisException("the times are over 292 years apart, which nanoseconds cannot count");
        }
        int[] low = new int[rows];
        long[] momentEnds = userEnds.clone();
        for (int row = 0; row < rows; row++) {
            low[row] = (int) (ticks[row] - first);
            momentEnds[row >>> 6] |= (row + 1 < rows && ticks[row + 1] != ticks[row] ? 1L : 0) << row;
        }
        int[] high = (last - first) >>> 32 == 0 ? null : new int[rows];
        for (int row = 0; high != null && row < rows; row++) {
            high[row] = (int) ((ticks[row] - first) >>> 32);
        }
        return new Timeline(new Span(first, last + 1), low, high, userEnds, momentEnds);
    }

    public int rows() {
        return low.length;
    }

    public long tick(int row) {
        return span.since() + offset(row);
    }

    long offset(int row) {
        long offset = Integer.toUnsignedLong(low[row]);
        return high == null ? offset : offset | (long) high[row] << 32;
    }

    /** Those of the rows whose time is in the range; possibly the same array. */
    public long[] within(long[] rows, Span range) {
        Span both = span.intersect(range);
        if (both.equals(span)) {
            return rows;
        }
        long[] inside = new long[rows.length];
        if (!span.overlaps(range)) {
            return inside;
        }
        long first = both.since() - span.since();
        long last = both.until() - 1 - span.since();
        for (int word = 0; word < rows.length; word++) {
            long outside = 0;
            if (rows[word] == -1L) {
                for (int bit = 0; bit < 64; bit++) {
                    long offset = offset((word << 6) + bit);
                    outside = outside >>> 1 | (((offset - first) | (last - offset)) & Long.MIN_VALUE);
                }
            } else {
                for (long left = rows[word]; left != 0; left &= left - 1) {
                    long offset = offset((word << 6) + Long.numberOfTrailingZeros(left));
                    outside |= ((offset - first) | (last - offset)) >> 63 & left & -left;
                }
            }
            inside[word] = rows[word] & ~outside;
        }
        return inside;
    }

    public long bytes() {
        return (high == null ? 4L : 8L) * rows() + 16L * userEnds.length;
    }
}
