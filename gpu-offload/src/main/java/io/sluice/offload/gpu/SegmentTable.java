package io.sluice.offload.gpu;

import io.sluice.offload.store.Segment;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The list of segments that a kernel works through, on the device.
 *
 * @param wordsBefore for each segment and the end, the 32-row words of all before it
 */
record SegmentTable(long address, int fields, long[] wordsBefore) {
    /** The order that a table needs: a heavy segment starts first, and a block's first is its largest. */
    static List<Segment> largestFirst(List<Segment> segments) {
        return segments.stream()
                .sorted(Comparator.comparingInt(segment -> -segment.timeline().rows()))
                .toList();
    }

    static long bytes(int segments, List<Integer> columns) {
        return Image.aligned(8L * segments * fields(columns));
    }

    /** The images that a job reads of a segment. */
    static List<Image> images(Segment segment, List<Integer> columns) {
        return Stream.concat(Stream.of(Image.TIMELINE, Image.ALIVE), columns.stream())
                .map(column -> new Image(segment, column))
                .toList();
    }

    /** @param place gives each image's address, and is asked for them in order */
    static SegmentTable write(
            ByteBuffer out, long address, List<Segment> segments, List<Integer> columns, ToLongFunction<Image> place) {
        LongBuffer table = out.asLongBuffer();
        long[] wordsBefore = new long[segments.size() + 1];
        for (int i = 0; i < segments.size(); i++) {
            for (Image image : images(segments.get(i), columns)) {
                image.describe(table, place.applyAsLong(image), wordsBefore[i]);
            }
            wordsBefore[i + 1] =
                    wordsBefore[i] + 2L * segments.get(i).timeline().userEnds().length;
        }
        return new SegmentTable(address, fields(columns), wordsBefore);
    }

    int segments() {
        return wordsBefore.length - 1;
    }

    long wordsBefore(int segment) {
        return wordsBefore[segment];
    }

    private static int fields(List<Integer> columns) {
        return Image.SEGMENT_FIELDS + Image.COLUMN_FIELDS * columns.size();
    }
}
