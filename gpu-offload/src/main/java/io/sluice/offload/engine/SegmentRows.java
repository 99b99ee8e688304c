package io.sluice.offload.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Keys;
import io.sluice.analysis.scan.Rows;
import io.sluice.analysis.scan.Timeline;
import io.sluice.offload.store.Segment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A segment as a plan sees it. A condition is tested only if the scan gets as far as asking for it. */
final class SegmentRows implements Rows {
    private final Plan plan;
    private final Segment segment;
    private final long[] kept;
    private final long[] @Nullable [] meeting;
    private int @Nullable [] lastRows;

    SegmentRows(Plan plan, Segment segment) {
        this.plan = plan;
        this.segment = segment;
        kept = plan.filter().select(segment, segment.alive());
        meeting = new long[plan.conditions().size()][];
    }

    @Override
    public Timeline timeline() {
        return segment.timeline();
    }

    @Override
    public long[] kept() {
        return kept;
    }

    @Override
    public long[] meeting(int condition) {
        long[] rows = meeting[condition];
        if (rows == null) {
            plan.checkpoint().run();
            rows = plan.conditions().get(condition).select(segment, kept);
            meeting[condition] = rows;
        }
        return rows;
    }

    @Override
    public Keys keys() {
        return plan.keys().keys(segment);
    }

    @Override
    public Keys held() {
        return plan.held().keys(segment);
    }

    @Override
    public double value(int row) {
        Plan.Values values = requireNonNull(plan.values());
        return values.ofCode()[segment.column(values.column()).code(row)];
    }

    @Override
    public byte[] user(int row) {
        if (lastRows == null) {
            lastRows = Bits.rows(timeline().userEnds());
        }
        int found = Arrays.binarySearch(lastRows, row);
        return plan.userIds().apply(segment.users()[found < 0 ? ~found : found]);
    }
}
