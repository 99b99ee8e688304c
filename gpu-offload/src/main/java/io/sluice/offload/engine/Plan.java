package io.sluice.offload.engine;

import io.sluice.analysis.scan.Analysis;
import io.sluice.analysis.scan.Span;
import io.sluice.offload.condition.RowFilter;
import io.sluice.offload.store.Segment;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An analysis, with what its {@link Rows} mean for one store.
 *
 * @param userIds the id of each user code, as RowBinary
 * @param checkpoint throws once the work should stop
 */
public record Plan(
        Analysis analysis,
        RowFilter filter,
        List<RowFilter> conditions,
        Grouping keys,
        Grouping held,
        @Nullable Values values,
        IntFunction<byte[]> userIds,
        Runnable checkpoint) {
    /** @param ofCode NaN for NULL, and else in the units of {@link Measure#perUnit} */
    public record Values(int column, double[] ofCode, double perUnit) {}

    public static Plan of(Analysis analysis, RowFilter filter, List<RowFilter> conditions, Grouping keys) {
        return new Plan(analysis, filter, conditions, keys, Grouping.NONE, null, user -> new byte[0], () -> {});
    }

    /** No row outside this range can matter. */
    public Span reach() {
        return analysis.reach().intersect(span(filter));
    }

    /** The segments whose times can matter; the same list if all do. */
    public List<Segment> prune(List<Segment> segments) {
        Span reach = reach();
        Predicate<Segment> matters = segment -> segment.timeline().span().overlaps(reach);
        return reach.equals(Span.ALWAYS) || segments.stream().allMatch(matters)
                ? segments
                : segments.stream().filter(matters).toList();
    }

    private static Span span(RowFilter filter) {
        if (filter instanceof RowFilter.All all) {
            return all.parts().stream().map(Plan::span).reduce(Span.ALWAYS, Span::intersect);
        }
        return filter instanceof RowFilter.Times times ? times.span() : Span.ALWAYS;
    }
}
