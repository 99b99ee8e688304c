package io.sluice.analysis.scan;

import java.util.List;
import java.util.function.IntFunction;

/** A user's rows are together, so a cell counts distinct users by remembering the last that it saw. */
final class TrendScan implements Scan {
    private final Trend trend;
    private final Tally tally = new Tally();
    private long usersSeen;
    /** Each bucket's events and users, where there are neither keys nor values. */
    private long[] plain = {};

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
        if (keys.equals(Keys.NONE) && !trend.valued()) {
            countPlain(timeline, kept);
            return;
        }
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

    /** Without keys a user's buckets only rise, so one number tells whether a row is their first in its bucket. */
    private void countPlain(Timeline timeline, long[] kept) {
        Buckets buckets = trend.buckets();
        if (plain.length == 0) {
            plain = new long[2 * buckets.count()];
        }
        long[] counts = plain;
        long[] ends = timeline.userEnds();
        long previous = -1;
        for (int word = 0, users = 0; word < kept.length; users += Long.bitCount(ends[word++])) {
            for (long left = kept[word]; left != 0; left &= left - 1) {
                int bucket = buckets.indexOf(timeline.tick((word << 6) + Long.numberOfTrailingZeros(left)));
                long pair = ((long) users + Long.bitCount(ends[word] & ~left & (left - 1))) << 32 | bucket;
                counts[2 * bucket]++;
                counts[2 * bucket + 1] += (previous - pair) >>> 63;
                previous = pair;
            }
        }
    }

    @Override
    public Tally tally() {
        return tally;
    }

    @Override
    public Totals totals(IntFunction<List<String>> labels) {
        Buckets buckets = trend.buckets();
        for (int bucket = 0; bucket < plain.length / 2; bucket++) {
            if (plain[2 * bucket] > 0) {
                tally.at(bucket).count += plain[2 * bucket];
                tally.at(bucket).users += plain[2 * bucket + 1];
            }
        }
        plain = new long[0];
        return tally.totals(cell -> new Totals.Key(
                labels.apply((int) (cell / buckets.count())), buckets.starts()[(int) (cell % buckets.count())], 0));
    }
}
