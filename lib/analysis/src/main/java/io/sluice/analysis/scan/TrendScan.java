package io.sluice.analysis.scan;

import java.util.List;
import java.util.function.IntFunction;

/** A user's rows are together, so a cell counts distinct users by remembering the last that it saw. */
final class TrendScan implements Scan {
    private final Trend trend;
    private final Tally tally = new Tally();
    private long usersSeen;

    TrendScan(Trend trend) {
        this.trend = trend;
    }

    @Override
    public void add(Rows rows) {
        Timeline timeline = rows.timeline();
        long[] kept = timeline.within(rows.kept(), trend.span());
        long[] ends = timeline.userEnds();
        Buckets buckets = trend.buckets();
        Keys keys = rows.keys();
        long users = usersSeen;
        for (int word = 0; word < kept.length; users += Long.bitCount(ends[word++])) {
            for (long left = kept[word]; left != 0; left &= left - 1) {
                int row = (word << 6) + Long.numberOfTrailingZeros(left);
                long user = users + Long.bitCount(ends[word] & ~left & (left - 1));
                Measure measure = tally.at((long) keys.of(row) * buckets.count() + buckets.indexOf(timeline.tick(row)));
                measure.count++;
                measure.users += (measure.lastUser - user) >>> 63;
                measure.lastUser = user;
                double value = trend.valued() ? rows.value(row) : Double.NaN;
                if (!Double.isNaN(value)) {
                    measure.addValue(value);
                }
            }
        }
        usersSeen = users;
    }

    @Override
    public Tally tally() {
        return tally;
    }

    @Override
    public Totals totals(IntFunction<List<String>> labels) {
        Buckets buckets = trend.buckets();
        return tally.totals(cell -> new Totals.Key(
                labels.apply((int) (cell / buckets.count())), buckets.starts()[(int) (cell % buckets.count())], 0));
    }
}
