package io.sluice.offload.store;

import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Timeline;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * All events of some users: the unit that one core scans, small enough for its cache. It never changes.
 *
 * @param users each user's code, ascending as in the timeline
 * @param coded the columns from {@link Store#EVENT} on, and then for each row an index into {@code origins}
 * @param alive the rows that have been neither deleted nor moved to a newer segment
 */
public record Segment(Timeline timeline, int[] users, List<CodeColumn> coded, int[] origins, long[] alive) {
    /** One that no table stands behind. */
    public static Segment of(long[] ticks, long[] userEnds, List<int[]> columns) {
        List<CodeColumn> coded = columns.stream()
                .map(codes -> new CodeColumn(codes, userEnds, true))
                .toList();
        return new Segment(
                Timeline.of(ticks, userEnds),
                IntStream.range(0, Bits.count(userEnds)).toArray(),
                coded,
                new int[0],
                Bits.all(ticks.length));
    }

    public CodeColumn column(int index) {
        return coded.get(index - Store.EVENT);
    }

    public Segment keeping(long[] rows) {
        return Arrays.equals(rows, alive) ? this : new Segment(timeline, users, coded, origins, rows);
    }

    /** The live rows of some users. */
    public long[] rowsOf(IntPredicate userCodes) {
        long[] rows = new long[alive.length];
        int[] ends = null;
        for (int user = 0; user < users.length; user++) {
            if (userCodes.test(users[user])) {
                ends = ends == null ? Bits.rows(timeline.userEnds()) : ends;
                Bits.fill(rows, user == 0 ? 0 : ends[user - 1] + 1, ends[user]);
            }
        }
        return ends == null ? rows : Bits.and(rows, alive);
    }

    /** The code of each row's user. */
    public int[] userOfRow() {
        int[] codes = new int[timeline.rows()];
        for (int row = 0, user = 0; row < codes.length; row++) {
            codes[row] = users[user];
            user += (int) (timeline.userEnds()[row >>> 6] >>> row) & 1;
        }
        return codes;
    }

    /** Of the users whose codes are from {@code low} up to but not including {@code high}. */
    int[] liveRows(int low, int high) {
        return Bits.rows(alive, firstRow(usersBelow(low)), firstRow(usersBelow(high)));
    }

    private int usersBelow(int code) {
        int found = Arrays.binarySearch(users, code);
        return found < 0 ? ~found : found;
    }

    /** Of the user at this position; after the last user, the number of rows. */
    private int firstRow(int user) {
        return user == 0 ? 0 : Bits.select(timeline.userEnds(), user - 1) + 1;
    }

    long bytes() {
        return timeline.bytes()
                + 4L * (users.length + origins.length)
                + 8L * alive.length
                + coded.stream().mapToLong(CodeColumn::bytes).sum();
    }
}
