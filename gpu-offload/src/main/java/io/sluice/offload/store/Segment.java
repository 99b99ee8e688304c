package io.sluice.offload.store;

import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Timeline;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.sort.RowSorter;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * All events of some users: the unit that one core scans, small enough for its cache. It never changes.
 *
 * @param users each user's code, in the timeline's order
 * @param coded the columns from {@link Store#EVENT} on
 * @param alive the rows of the users who have not moved on to a newer segment
 */
public record Segment(Timeline timeline, int[] users, List<CodeColumn> coded, long[] alive) {
    /** Sorts rows by user and time. Each vector is one of the dataset's columns as 32-bit codes, or seconds. */
    static Segment build(List<FixedVector> rows) {
        int count = rows.get(0).size();
        int[] order = new RowSorter().sort(List.of(rows.get(Store.USER), rows.get(Store.TIME)), count);
        int[] userOfRow = gather(rows.get(Store.USER), order);
        long[] userEnds = Bits.of(count, row -> row + 1 == count || userOfRow[row] != userOfRow[row + 1]);
        List<CodeColumn> coded = IntStream.range(Store.EVENT, rows.size())
                .mapToObj(column -> new CodeColumn(gather(rows.get(column), order), userEnds))
                .toList();
        IntList users = new IntList();
        for (int row = 0; row < count; row++) {
            if (row == 0 || userOfRow[row] != userOfRow[row - 1]) {
                users.add(userOfRow[row]);
            }
        }
        return new Segment(
                Timeline.of(
                        Arrays.stream(gather(rows.get(Store.TIME), order))
                                .mapToLong(Integer::toUnsignedLong)
                                .toArray(),
                        userEnds),
                Arrays.copyOf(users.array(), users.size()),
                coded,
                Bits.all(count));
    }

    public Segment without(IntPredicate userCodes) {
        long[] left = alive.clone();
        for (int user = 0, first = 0; user < users.length; user++) {
            int last = Bits.next(timeline.userEnds(), first);
            if (userCodes.test(users[user])) {
                for (int row = first; row <= last; row++) {
                    left[row >>> 6] &= ~(1L << row);
                }
            }
            first = last + 1;
        }
        return new Segment(timeline, users, coded, left);
    }

    public CodeColumn column(int index) {
        return coded.get(index - Store.EVENT);
    }

    /** A column for every row, as {@link #build} takes it. The caller must not change the array. */
    int[] codes(int column) {
        if (column == Store.TIME) {
            return IntStream.range(0, timeline.rows())
                    .map(row -> (int) timeline.tick(row))
                    .toArray();
        }
        int[] codes = new int[timeline.rows()];
        if (column == Store.USER) {
            for (int row = 0, user = 0; row < codes.length; row++) {
                codes[row] = users[user];
                user += (int) (timeline.userEnds()[row >>> 6] >>> row) & 1;
            }
        } else {
            Arrays.setAll(codes, column(column)::code);
        }
        return codes;
    }

    long bytes() {
        return timeline.bytes()
                + 4L * users.length
                + 8L * alive.length
                + coded.stream().mapToLong(CodeColumn::bytes).sum();
    }

    private static int[] gather(FixedVector vector, int[] order) {
        byte[] data = vector.data().array();
        int[] values = new int[vector.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = Bytes.getInt(data, 4 * order[i]);
        }
        return values;
    }
}
