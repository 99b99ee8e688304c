package io.sluice.offload.condition;

import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Timeline;
import io.sluice.offload.store.CodeColumn;
import io.sluice.offload.store.Segment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A compiled condition. Each kind has its own loop, so that the test of a row is inlined into it. */
public interface RowFilter {
    static RowFilter everyRow() {
        return new All(List.of());
    }

    /** Nested lists become one, and so do neighbouring ranges of time. Nothing changes its place. */
    static RowFilter allOf(List<RowFilter> conditions) {
        List<RowFilter> parts = new ArrayList<>();
        conditions.stream()
                .flatMap(part -> part instanceof All ? part.parts().stream() : Stream.of(part))
                .forEach(part -> {
                    if (part instanceof Times next && !parts.isEmpty() && parts.getLast() instanceof Times last) {
                        parts.set(parts.size() - 1, new Times(last.span().intersect(next.span())));
                    } else {
                        parts.add(part);
                    }
                });
        return new All(parts);
    }

    /** The candidates for which the condition is true. Neither bitmap may be changed, since they can be one array. */
    long[] select(Segment segment, long[] candidates);

    default List<RowFilter> parts() {
        return List.of();
    }

    /** Each part sees only the rows that those before it kept. */
    record All(List<RowFilter> parts) implements RowFilter {
        @Override
        public long[] select(Segment segment, long[] candidates) {
            long[] kept = candidates;
            for (int i = 0; i < parts.size() && !Bits.isEmpty(kept); i++) {
                kept = parts.get(i).select(segment, kept);
            }
            return kept;
        }
    }

    record Any(List<RowFilter> parts) implements RowFilter {
        @Override
        public long[] select(Segment segment, long[] candidates) {
            return parts.stream()
                    .map(part -> part.select(segment, candidates))
                    .reduce(Bits::or)
                    .orElseThrow();
        }
    }

    /**
     * @param accepted 1 or 0 for each code
     * @param few the accepted codes, or if {@code negated} the others; null if both are too many to compare with each
     */
    record Codes(int column, byte[] accepted, int @Nullable [] few, boolean negated) implements RowFilter {
        private static final int MAX_FEW = 16;

        public static Codes of(int column, byte[] accepted) {
            int count = 0;
            for (byte truth : accepted) {
                count += truth;
            }
            boolean negated = 2L * count > accepted.length;
            int[] few = Math.min(count, accepted.length - count) > MAX_FEW
                    ? null
                    : IntStream.range(0, accepted.length)
                            .filter(code -> (accepted[code] == 0) == negated)
                            .toArray();
            return new Codes(column, accepted, few, negated);
        }

        @Override
        public long[] select(Segment segment, long[] candidates) {
            CodeColumn codes = segment.column(column);
            long[][] planes = codes.planes();
            if (few == null || planes == null) {
                return lookUp(codes, candidates);
            }
            long[] found = Arrays.stream(few)
                    .filter(code -> code >>> planes.length == 0)
                    .mapToObj(code -> equalTo(code, planes, candidates))
                    .reduce(Bits::or)
                    .orElseGet(() -> new long[candidates.length]);
            return negated ? Bits.andNot(candidates, found) : found;
        }

        private static long[] equalTo(int code, long[][] planes, long[] candidates) {
            // Two planes at a time; of an odd number, the last counts twice.
            long[] rows = candidates;
            long[] result = new long[candidates.length];
            for (int bit = 0; bit < planes.length; bit += 2, rows = result) {
                int next = Math.min(bit + 1, planes.length - 1);
                long[] plane = planes[bit];
                long[] other = planes[next];
                long flip = (code >>> bit & 1) - 1L;
                long otherFlip = (code >>> next & 1) - 1L;
                for (int word = 0; word < result.length; word++) {
                    result[word] = rows[word] & (plane[word] ^ flip) & (other[word] ^ otherFlip);
                }
            }
            return rows;
        }

        private long[] lookUp(CodeColumn codes, long[] candidates) {
            long[] rows = new long[candidates.length];
            for (int word = 0; word < rows.length; word++) {
                long kept = 0;
                for (long bits = candidates[word]; bits != 0; bits &= bits - 1) {
                    int bit = Long.numberOfTrailingZeros(bits);
                    kept |= (long) accepted[codes.code((word << 6) + bit)] << bit;
                }
                rows[word] = kept;
            }
            return rows;
        }
    }

    record Times(Span span) implements RowFilter {
        @Override
        public long[] select(Segment segment, long[] candidates) {
            return segment.timeline().within(candidates, span);
        }
    }

    /** @param accepted 1 or 0 for each tick from the first */
    record Ticks(long first, byte[] accepted) implements RowFilter {
        @Override
        public long[] select(Segment segment, long[] candidates) {
            Timeline timeline = segment.timeline();
            long[] rows = new long[candidates.length];
            for (int row : Bits.rows(candidates)) {
                rows[row >>> 6] |= (long) accepted[(int) (timeline.tick(row) - first)] << row;
            }
            return rows;
        }
    }
}
