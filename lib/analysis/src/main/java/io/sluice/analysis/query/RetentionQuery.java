package io.sluice.analysis.query;

import io.sluice.analysis.scan.Buckets;
import io.sluice.analysis.scan.Retention;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Totals;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The triangle: each cohort has a row for every period that has begun by the last in which anyone was counted. */
public record RetentionQuery(Arguments arguments, Calendar calendar) implements Query {
    private static final int MAX_PERIODS = 10_000;

    private enum Cohorts {
        FIRST_TIME,
        RECURRING
    }

    private enum Returns {
        ON,
        ON_OR_AFTER
    }

    @Override
    public List<String> conditions() {
        return List.of(arguments.text("first"), arguments.text(arguments.has("later") ? "later" : "first"));
    }

    @Override
    public Retention analysis(Span data, int keys) {
        Span span = calendar.span(arguments);
        return new Retention(
                calendar.buckets(unit(), data.intersect(new Span(span.since(), Long.MAX_VALUE))),
                periods(),
                arguments.choice("cohorts", Cohorts.class) == Cohorts.RECURRING,
                orAfter(),
                span);
    }

    @Override
    public Stream<List<@Nullable Object>> rows(Totals totals) {
        List<Totals.Key> counted = totals.rows().stream().map(Totals.Row::key).toList();
        if (counted.isEmpty()) {
            return Stream.empty();
        }
        LongSummaryStatistics range =
                counted.stream().mapToLong(Totals.Key::bucket).summaryStatistics();
        Buckets buckets = calendar.buckets(unit(), new Span(range.getMin(), range.getMax() + 1));
        int last = counted.stream()
                .mapToInt(key -> buckets.indexOf(key.bucket()) + key.step())
                .max()
                .orElseThrow();
        List<Totals.Key> cohorts =
                counted.stream().filter(key -> key.step() == 0).toList();
        int most = periods();
        ToIntFunction<Totals.Key> periods = cohort -> Math.min(most, last - buckets.indexOf(cohort.bucket()));
        Totals.checkSize(cohorts.stream().mapToLong(periods::applyAsInt).sum());
        return cohorts.stream().flatMap(cohort -> rows(totals, cohort, periods.applyAsInt(cohort)));
    }

    private Stream<List<@Nullable Object>> rows(Totals totals, Totals.Key cohort, int periods) {
        long[] users = IntStream.rangeClosed(0, periods)
                .mapToLong(period -> totals.get(cohort.at(period)).count)
                .toArray();
        for (int period = orAfter() ? periods - 1 : 0; period > 0; period--) {
            users[period] += users[period + 1];
        }
        long second = cohort.bucket() / Calendar.ticksPerSecond(calendar.scale());
        return IntStream.rangeClosed(0, periods)
                .mapToObj(period ->
                        Query.row(cohort.labels(), second, period, users[period], (double) users[period] / users[0]));
    }

    private Calendar.Unit unit() {
        return arguments.choice("unit", Calendar.Unit.class);
    }

    private int periods() {
        return arguments.integer("periods", 1, MAX_PERIODS);
    }

    private boolean orAfter() {
        return arguments.choice("returns", Returns.class) == Returns.ON_OR_AFTER;
    }
}
