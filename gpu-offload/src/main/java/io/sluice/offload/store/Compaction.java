package io.sluice.offload.store;

import io.sluice.core.vector.ScalarVector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Makes segments of whole users from the live rows of any others. */
final class Compaction {
    static final int SEGMENT_ROWS = 1 << 17;

    private static final int SAMPLE_STRIDE = 256;
    /** Segments to build between two looks at which sources can be freed. */
    private static final int BATCH = 8 * Runtime.getRuntime().availableProcessors();

    private Compaction() {}

    /** Empties the list of sources as it goes, so that old and new rows are never all in memory together. */
    static List<Segment> merge(List<Segment> sources, List<ScalarVector> values, Origins origins) {
        int[] bounds = bounds(sources);
        List<Segment> merged = new ArrayList<>();
        for (int first = 0; first < bounds.length - 1; first += BATCH) {
            int end = Math.min(bounds.length - 1, first + BATCH);
            List<Segment> open = sources.stream()
                    .filter(source -> source.users()[0] < bounds[end])
                    .toList();
            merged.addAll(IntStream.range(first, end)
                    .parallel()
                    .mapToObj(range -> collect(open, bounds[range], bounds[range + 1], values.size(), origins))
                    .filter(rows -> rows.size() > 0)
                    .map(rows -> rows.toSegment(values))
                    .toList());
            sources.removeIf(source -> lastUser(source) < bounds[end]);
        }
        return merged;
    }

    private static RowBuffer collect(List<Segment> sources, int low, int high, int columns, Origins origins) {
        List<Segment> touching = sources.stream()
                .filter(source -> source.users()[0] < high && lastUser(source) >= low)
                .toList();
        List<int[]> live =
                touching.stream().map(source -> source.liveRows(low, high)).toList();
        RowBuffer rows = new RowBuffer(columns);
        rows.reserve(live.stream().mapToInt(own -> own.length).sum());
        IntStream.range(0, touching.size()).forEach(i -> rows.add(touching.get(i), live.get(i), origins));
        return rows;
    }

    private static int lastUser(Segment segment) {
        return segment.users()[segment.users().length - 1];
    }

    /** User codes that cut the rows into ranges of about a segment. */
    private static int[] bounds(List<Segment> sources) {
        int[] sample = sources.parallelStream()
                .flatMapToInt(Compaction::sample)
                .sorted()
                .toArray();
        int ranges = Math.max(1, Math.round((float) sample.length * SAMPLE_STRIDE / SEGMENT_ROWS));
        return IntStream.rangeClosed(0, ranges)
                .map(range -> range == 0
                        ? 0
                        : range == ranges ? Integer.MAX_VALUE : sample[(int) ((long) sample.length * range / ranges)])
                .distinct()
                .toArray();
    }

    private static IntStream sample(Segment segment) {
        IntStream.Builder sample = IntStream.builder();
        long[] ends = segment.timeline().userEnds();
        for (int word = 0, users = 0, rows = SAMPLE_STRIDE / 2;
                word < ends.length;
                users += Long.bitCount(ends[word++])) {
            rows += Long.bitCount(segment.alive()[word]);
            if (rows >= SAMPLE_STRIDE) {
                rows -= SAMPLE_STRIDE;
                sample.add(segment.users()[users]);
            }
        }
        return sample.build();
    }
}
