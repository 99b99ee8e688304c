package io.sluice.analysis.scan;

import java.util.List;
import java.util.function.IntFunction;

/** Lists the buckets in which each user entered and those in which they returned, and merges the two lists. */
final class RetentionScan implements Scan {
    /** Adding more to the tally for each segment would cost more than it saves. */
    private static final int MAX_DIRECT_CELLS = 1 << 14;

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
        long last = 0;
        for (int i = 0; i < cohorts.length; i++) {
            long cohort = (long) keys.of(entered.rows[i]) * retention.buckets().count() + (int) entered.pairs[i];
            cohorts[i] = cohort * (retention.periods() + 1);
            tally.at(cohorts[i]).count++;
            last = Math.max(last, cohorts[i]);
        }
        long[] returns = Bits.and(rows.meeting(1), Bits.after(entries, timeline.userEnds()));
        long cells = last + retention.periods() + 1;
        if (!retention.lastOnly() && cells <= MAX_DIRECT_CELLS && entered.hasEachUserOnce()) {
            countDirectly(timeline, returns, cohorts, (int) cells);
        } else {
            returned.list(timeline, returns);
            countReturns(cohorts);
        }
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

    /** Where a user has one cohort, a return's cell follows from its bucket, with no list and no branch. */
    private void countDirectly(Timeline timeline, long[] returns, long[] cohorts, int cells) {
        long[] ends = timeline.userEnds();
        long[] cohortOfUser = new long[Bits.count(ends)];
        for (int i = 0; i < cohorts.length; i++) {
            cohortOfUser[(int) (entered.pairs[i] >>> 32)] = cohorts[i] << 32 | (int) entered.pairs[i];
        }
        Buckets buckets = retention.buckets();
        int periods = retention.periods();
        int[] counts = new int[cells];
        long previous = -1;
        for (int word = 0, users = 0; word < returns.length; users += Long.bitCount(ends[word++])) {
            for (long left = returns[word]; left != 0; left &= left - 1) {
                int user = users + Long.bitCount(ends[word] & ~left & (left - 1));
                int bucket = buckets.indexOf(timeline.tick((word << 6) + Long.numberOfTrailingZeros(left)));
                long pair = (long) user << 32 | bucket;
                int period = bucket - (int) cohortOfUser[user];
                // A later return lands on period 0, which is not taken from here.
                counts[(int) (cohortOfUser[user] >>> 32) + (period & ~((periods - period) >> 31))] +=
                        (int) ((previous - pair) >>> 63);
                previous = pair;
            }
        }
        for (int cell = 0; cell < cells; cell++) {
            if (counts[cell] > 0 && cell % (periods + 1) != 0) {
                tally.at(cell).count += counts[cell];
            }
        }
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

        boolean hasEachUserOnce() {
            for (int i = 1; i < count; i++) {
                if (pairs[i] >>> 32 == pairs[i - 1] >>> 32) {
                    return false;
                }
            }
            return true;
        }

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
