package io.sluice.analysis.scan;

import java.util.Arrays;

/**
 * Some of the rows, rearranged so that each user's rows with one key and one held value are a user of their own. That
 * is what a GROUP BY on the user and those columns gives the engine's functions.
 */
final class Regrouped implements Rows {
    private final Rows source;
    private final int[] rows;
    private final Timeline timeline;
    private final long[] groupEnds;

    Regrouped(Rows source, long[] wanted) {
        this.source = source;
        rows = Bits.rows(wanted);
        Timeline old = source.timeline();
        long[] ends = new long[Bits.words(rows.length)];
        long[] order = new long[rows.length];
        for (int from = 0, to = 0; from < rows.length; from = to) {
            int last = Bits.next(old.userEnds(), rows[from]);
            while (to < rows.length && rows[to] <= last) {
                to++;
            }
            sort(from, to, source.held(), order);
            sort(from, to, source.keys(), order);
            ends[(to - 1) >>> 6] |= 1L << (to - 1);
        }
        groupEnds = split(ends, source.keys());
        long[] ticks = new long[rows.length];
        Arrays.setAll(ticks, i -> old.tick(rows[i]));
        timeline = Timeline.of(ticks, split(groupEnds, source.held()));
    }

    /** Marks the last row of each user and key, whatever the held value. */
    long[] groupEnds() {
        return groupEnds;
    }

    @Override
    public Timeline timeline() {
        return timeline;
    }

    @Override
    public long[] kept() {
        return Bits.all(rows.length);
    }

    @Override
    public long[] meeting(int condition) {
        long[] bits = source.meeting(condition);
        long[] gathered = new long[groupEnds.length];
        for (int i = 0; i < rows.length; i++) {
            gathered[i >>> 6] |= (bits[rows[i] >>> 6] >>> rows[i] & 1) << i;
        }
        return gathered;
    }

    @Override
    public Keys keys() {
        Keys keys = source.keys();
        return new Keys(row -> keys.of(rows[row]), true);
    }

    @Override
    public byte[] user(int row) {
        return source.user(rows[row]);
    }

    /** Stable, so that time stays in order within a key. */
    private void sort(int from, int to, Keys keys, long[] order) {
        if (keys.constantPerUser()) {
            return;
        }
        for (int i = from; i < to; i++) {
            order[i] = (long) keys.of(rows[i]) << 32 | i;
        }
        Arrays.sort(order, from, to);
        for (int i = from; i < to; i++) {
            order[i] = rows[(int) order[i]];
        }
        for (int i = from; i < to; i++) {
            rows[i] = (int) order[i];
        }
    }

    private long[] split(long[] ends, Keys keys) {
        return keys.constantPerUser()
                ? ends
                : Bits.of(rows.length, i -> Bits.has(ends, i) || keys.of(rows[i]) != keys.of(rows[i + 1]));
    }
}
