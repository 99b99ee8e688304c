package io.sluice.offload.engine;

import io.sluice.analysis.scan.Totals;
import io.sluice.offload.store.Segment;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Every engine gives the same totals. */
public interface Engine {
    /** @param engines the names of those that did the work */
    record Answer(Totals totals, Set<String> engines) {
        public Answer plus(Answer other) {
            Set<String> both = new TreeSet<>(engines);
            both.addAll(other.engines);
            return new Answer(totals.addAll(other.totals), both);
        }
    }

    Answer run(Plan plan, List<Segment> segments);

    /** Frees what it holds of segments that are no longer needed. */
    default void release(List<Segment> segments) {}
}
