package io.sluice.analysis.query;

import io.sluice.analysis.scan.Measure;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Totals;
import io.sluice.analysis.scan.Trend;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row for each segment and bucket that has events. */
public record TrendQuery(Arguments arguments, Calendar calendar) implements Query {
    @Override
    public Trend analysis(Span data, int keys) {
        Span span = calendar.span(arguments);
        return new Trend(
                calendar.buckets(arguments.choice("unit", Calendar.Unit.class), data.intersect(span)),
                arguments.has("value"),
                span);
    }

    @Override
    public Stream<List<@Nullable Object>> rows(Totals totals) {
        long perSecond = Calendar.ticksPerSecond(calendar.scale());
        return totals.rows().stream().map(row -> {
            Measure measure = row.measure();
            double unit = measure.values == 0 ? Double.NaN : measure.perUnit;
            return Query.row(
                    row.key().labels(),
                    row.key().bucket() / perSecond,
                    measure.count,
                    measure.users,
                    measure.sum / unit,
                    measure.min / unit,
                    measure.max / unit,
                    measure.sum / unit / measure.values);
        });
    }
}
