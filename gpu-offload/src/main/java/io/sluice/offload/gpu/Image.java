package io.sluice.offload.gpu;

import static java.util.Objects.requireNonNullElse;

import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Timeline;
import io.sluice.offload.store.CodeColumn;
import io.sluice.offload.store.Segment;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;

/** A segment's timeline, its bitmap of live rows, or one of its columns, as it lies on the device. The two structs are in job.cuh. */
record Image(Segment segment, int column) {
    /** Each image starts a line of the device's cache, so that a warp's read takes one line and not two. */
    private static final int ALIGNMENT = 128;

    static final int TIMELINE = -1;
    static final int ALIVE = -2;
    static final int SEGMENT_FIELDS = 9;
    static final int COLUMN_FIELDS = 4;

    static long aligned(long bytes) {
        return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    long bytes() {
        return aligned(
                switch (column) {
                    case TIMELINE -> 8L * bitmapsAt() + 2 * bitmapBytes();
                    case ALIVE -> bitmapBytes();
                    default -> segment.column(column).bytes();
                });
    }

    /** @param out exactly as long as the image */
    void write(ByteBuffer out) {
        if (column == ALIVE) {
            out.asLongBuffer().put(segment.alive());
            return;
        }
        if (column == TIMELINE) {
            Timeline timeline = timeline();
            out.asLongBuffer()
                    .put(bitmapsAt(), timeline.userEnds())
                    .put(bitmapsAt() + timeline.userEnds().length, timeline.momentEnds());
            out.asIntBuffer().put(timeline.low());
            if (timeline.high() != null) {
                out.asIntBuffer().put((int) (timeBytes() / 4), timeline.high());
            }
            return;
        }
        CodeColumn codes = segment.column(column);
        LongBuffer planes = out.put(codes.data()).asLongBuffer();
        for (long[] plane : requireNonNullElse(codes.planes(), new long[0][])) {
            planes.put(plane);
        }
    }

    void describe(LongBuffer table, long address, long wordsBefore) {
        if (column == ALIVE) {
            table.put(address);
            return;
        }
        if (column == TIMELINE) {
            Span span = timeline().span();
            long bitmaps = address + 8L * bitmapsAt();
            table.put(timeline().rows())
                    .put(span.since())
                    .put(span.until() - 1 - span.since())
                    .put(wordsBefore);
            table.put(address)
                    .put(timeline().high() == null ? 0 : address + timeBytes())
                    .put(bitmaps)
                    .put(bitmaps + bitmapBytes());
            return;
        }
        CodeColumn codes = segment.column(column);
        long[][] planes = codes.planes();
        table.put(address)
                .put(codes.width())
                .put(address + codes.data().length)
                .put(planes == null ? -1 : planes.length);
    }

    private Timeline timeline() {
        return segment.timeline();
    }

    private long bitmapBytes() {
        return 8L * timeline().userEnds().length;
    }

    private long timeBytes() {
        return 32 * bitmapBytes();
    }

    /** In longs. */
    private int bitmapsAt() {
        return (int) (timeBytes() / 8 * (timeline().high() == null ? 1 : 2));
    }
}
