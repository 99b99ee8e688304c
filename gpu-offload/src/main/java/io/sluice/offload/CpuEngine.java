package io.sluice.offload;

import io.sluice.analysis.FunnelCounts;
import io.sluice.analysis.FunnelScan;
import io.sluice.core.Parallel;
import io.sluice.offload.condition.RowFilter;
import io.sluice.offload.store.Segment;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Scans the segments on all cores. Each worker takes the next segment, so a heavy one holds up only itself. */
final class CpuEngine {
    private CpuEngine() {}

    static FunnelCounts funnel(
            List<Segment> segments, List<RowFilter> steps, @Nullable RowFilter filter, long windowSeconds) {
        AtomicInteger next = new AtomicInteger();
        int workers = Math.max(1, Math.min(segments.size(), Runtime.getRuntime().availableProcessors()));
        return Parallel.map(IntStream.range(0, workers).boxed().toList(), worker -> {
                    FunnelScan scan = new FunnelScan();
                    long[] users = new long[steps.size()];
                    for (int i = next.getAndIncrement(); i < segments.size(); i = next.getAndIncrement()) {
                        Segment segment = segments.get(i);
                        long[] kept = filter == null ? null : filter.select(segment, null);
                        scan.count(
                                segment.timeline(),
                                step -> steps.get(step).select(segment, kept),
                                windowSeconds,
                                users);
                    }
                    return new FunnelCounts(users);
                })
                .stream()
                .reduce(FunnelCounts::plus)
                .orElseThrow();
    }
}
