package io.sluice.offload.engine;

import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Scan;
import io.sluice.analysis.scan.Totals;
import io.sluice.core.Parallel;
import io.sluice.offload.store.Segment;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Scans the segments on all cores. Each worker takes the next segment, so a heavy one holds up only itself. */
public final class CpuEngine implements Engine {
    @Override
    public Answer run(Plan plan, List<Segment> all) {
        List<Segment> segments = plan.prune(all);
        AtomicInteger next = new AtomicInteger();
        int workers = Math.max(1, Math.min(segments.size(), Runtime.getRuntime().availableProcessors()));
        List<Totals> shares = Parallel.map(Collections.nCopies(workers, next), cursor -> work(plan, segments, cursor));
        return new Answer(shares.stream().reduce(Totals::addAll).orElseThrow(), Set.of("cpu"));
    }

    private static Totals work(Plan plan, List<Segment> segments, AtomicInteger next) {
        Scan scan = plan.analysis().newScan();
        try {
            for (int i = next.getAndIncrement(); i < segments.size(); i = next.getAndIncrement()) {
                plan.checkpoint().run();
                SegmentRows rows = new SegmentRows(plan, segments.get(i));
                if (!Bits.isEmpty(rows.kept())) {
                    scan.add(rows);
                }
            }
        } finally {
            next.set(segments.size()); // after a failure the other workers stop too
        }
        Totals totals = scan.totals(plan.keys()::labels);
        Plan.Values values = plan.values();
        if (values != null) {
            totals.unordered().forEach(row -> row.measure().perUnit = values.perUnit());
        }
        return totals;
    }
}
