package io.sluice.offload.condition;

import static java.util.Objects.requireNonNull;

import io.sluice.analysis.Timeline;
import io.sluice.offload.store.CodeColumn;
import io.sluice.offload.store.Segment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A compiled condition. Each kind has its own loop, so that the test of a row is inlined into it. */
public interface RowFilter {
    /**
     * The bitmap of the candidates for which the condition is true. It may be shared, and must not be changed.
     *
     * @param candidates null for all rows
     */
    long[] select(Segment segment, long @Nullable [] candidates);

    static RowFilter codes(int column, byte[] accepted, int codeCount) {
        return new Codes(
                column,
                accepted,
                IntStream.range(0, codeCount).map(code -> accepted[code]).sum());
    }

    /** A bitmap of the candidates that the caller may change. */
    static long[] orAll(Segment segment, long @Nullable [] candidates) {
        if (candidates != null) {
            return candidates.clone();
        }
        int rows = segment.timeline().rows();
        long[] all = new long[Timeline.words(rows)];
        Arrays.fill(all, -1L);
        all[all.length - 1] >>>= -rows;
        return all;
    }

    private static long[] union(List<long[]> bitmaps, Segment segment) {
        if (bitmaps.size() == 1) {
            return bitmaps.get(0);
        }
        long[] union = new long[Timeline.words(segment.timeline().rows())];
        for (long[] bitmap : bitmaps) {
            for (int word = 0; word < union.length; word++) {
                union[word] |= bitmap[word];
            }
        }
        return union;
    }

    /** Each part sees only the rows that those before it kept. */
    record All(List<RowFilter> parts) implements RowFilter {
        @Override
        public long[] select(Segment segment, long @Nullable [] candidates) {
            long[] kept = candidates;
            for (RowFilter part : parts) {
                kept = part.select(segment, kept);
            }
            return requireNonNull(kept);
        }
    }

    record Any(List<RowFilter> parts) implements RowFilter {
        @Override
        public long[] select(Segment segment, long @Nullable [] candidates) {
            return union(
                    parts.stream().map(part -> part.select(segment, candidates)).toList(), segment);
        }
    }

    record Codes(int column, byte[] accepted, int acceptedCount) implements RowFilter {
        @Override
        public long[] select(Segment segment, long @Nullable [] candidates) {
            CodeColumn codes = segment.column(column);
            Optional<List<long[]>> bitmaps = codes.bitmapsOf(accepted, acceptedCount);
            if (bitmaps.isEmpty()) {
                return lookUp(codes, orAll(segment, candidates));
            }
            long[] rows = union(bitmaps.get(), segment);
            if (candidates == null) {
                return rows;
            }
            long[] both = new long[rows.length];
            for (int word = 0; word < both.length; word++) {
                both[word] = rows[word] & candidates[word];
            }
            return both;
        }

        private long[] lookUp(CodeColumn codes, long[] rows) {
            for (int word = 0; word < rows.length; word++) {
                long kept = 0;
                for (long bits = rows[word]; bits != 0; bits &= bits - 1) {
                    int bit = Long.numberOfTrailingZeros(bits);
                    kept |= (long) accepted[codes.code((word << 6) + bit)] << bit;
                }
                rows[word] = kept;
            }
            return rows;
        }
    }

    /** True up to and including a second and false after it, or the other way round. */
    record TimeBound(long lastBefore, boolean trueBefore) implements RowFilter {
        @Override
        public long[] select(Segment segment, long @Nullable [] candidates) {
            int[] times = segment.timeline().times();
            long[] rows = orAll(segment, candidates);
            for (int word = 0; word < rows.length; word++) {
                long after = 0;
                for (long bits = rows[word]; bits != 0; bits &= bits - 1) {
                    int bit = Long.numberOfTrailingZeros(bits);
                    after |= ((lastBefore - Integer.toUnsignedLong(times[(word << 6) + bit])) >>> 63) << bit;
                }
                rows[word] &= trueBefore ? ~after : after;
            }
            return rows;
        }
    }

    record Seconds(int firstSecond, byte[] accepted) implements RowFilter {
        @Override
        public long[] select(Segment segment, long @Nullable [] candidates) {
            int[] times = segment.timeline().times();
            long[] rows = orAll(segment, candidates);
            for (int word = 0; word < rows.length; word++) {
                long kept = 0;
                for (long bits = rows[word]; bits != 0; bits &= bits - 1) {
                    int bit = Long.numberOfTrailingZeros(bits);
                    kept |= (long) accepted[times[(word << 6) + bit] - firstSecond] << bit;
                }
                rows[word] = kept;
            }
            return rows;
        }
    }
}
