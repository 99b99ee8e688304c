package io.sluice.analysis.scan;

import java.util.List;
import java.util.function.IntFunction;

/** Lists the buckets in which each user entered and those in which they returned, and merges the two lists. */
final class RetentionScan implements Scan {
    private final Retention retention;
    private final Tally tally = new Tally();
    private final Visits entered = new Visits();
    private final Visits returned = new Visits();

    RetentionScan(Retention retention) {
        this.retention = retention;
    }

    @Override
    public void add(Rows all) {
        Rows rows = all.keys().constantPerUser() ? all : new Regrouped(all, Bits.or(all.meeting(0), all.meeting(1)));
        Timeline timeline = rows.timeline();
        long[] first = rows.meeting(0);
        long[] entries = timeline.within(
                retention.recurring() ? first : Bits.firsts(first, timeline.userEnds()), retention.span());
        entered.list(timeline, entries);
        if (entered.count == 0) {
            return;
        }
        Keys keys = rows.keys();
        long[] cohorts = new long[entered.count];
        for (int i = 0; i < cohorts.length; i++) {
            long cohort = (long) keys.of(entered.rows[i]) * retention.buckets().count() + (int) entered.pairs[i];
            cohorts[i] = cohort * (retention.periods() + 1);
            tally.at(cohorts[i]).count++;
        }
        returned.list(timeline, Bits.and(rows.meeting(1), Bits.after(entries, timeline.userEnds())));
        countReturns(cohorts);
    }

    @Override
    public Tally tally() {
        return tally;
    }

    @Override
    public Totals totals(IntFunction<List<String>> labels) {
        int width = retention.periods() + 1;
        Buckets buckets = retention.buckets();
        return tally.totals(cell -> new Totals.Key(
                labels.apply((int) (cell / width / buckets.count())),
                buckets.starts()[(int) (cell / width % buckets.count())],
                (int) (cell % width)));
    }

    private void countReturns(long[] cohorts) {
        long[] entries = entered.pairs;
        long[] returns = returned.pairs;
        int periods = retention.periods();
        boolean lastOnly = retention.lastOnly();
        for (int i = 0, from = 0; i < returned.count; i++) {
            long pair = returns[i];
            long user = pair & -1L << 32;
            if (lastOnly && returns[i + 1] >>> 32 == pair >>> 32) {
                continue;
            }
            long earliest = lastOnly ? user : Math.max(user, pair - periods);
            while (entries[from] < earliest) {
                from++;
            }
            for (int entry = from; entries[entry] < pair; entry++) {
                tally.at(cohorts[entry] + Math.min(pair - entries[entry], periods)).count++;
            }
        }
    }

    /** Distinct pairs of a user and a bucket, in order, each with one of its rows. A pair above all ends the list. */
    private final class Visits {
        long[] pairs = {};
        int[] rows = {};
        int count;

        void list(Timeline timeline, long[] bits) {
            int most = Bits.count(bits) + 1;
            if (pairs.length < most) {
                pairs = new long[most + most / 4];
                rows = new int[pairs.length];
            }
            long[] listed = pairs;
            int[] listedRows = rows;
            Buckets buckets = retention.buckets();
            long[] ends = timeline.userEnds();
            long previous = -1;
            int size = 0;
            for (int word = 0, users = 0; word < bits.length; users += Long.bitCount(ends[word++])) {
                for (long left = bits[word]; left != 0; left &= left - 1) {
                    int row = (word << 6) + Long.numberOfTrailingZeros(left);
                    long user = (long) users + Long.bitCount(ends[word] & ~left & (left - 1));
                    long pair = user << 32 | buckets.indexOf(timeline.tick(row));
                    listed[size] = pair;
                    listedRows[size] = row;
                    size += (int) ((previous - pair) >>> 63);
                    previous = pair;
                }
            }
            listed[size] = Long.MAX_VALUE;
            count = size;
        }
    }
}
