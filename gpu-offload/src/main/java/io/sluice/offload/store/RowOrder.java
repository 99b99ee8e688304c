package io.sluice.offload.store;

import io.sluice.core.bytes.Bytes;
import io.sluice.core.sort.RowSorter;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ScalarVector;
import java.util.List;

/**
 * Orders rows by user, time and then their values, column by column, so that no result depends on how they arrived. Most
 * come in stretches that are in order already, and those cost one comparison a row.
 */
final class RowOrder {
    private static final int INSERTION_LIMIT = 16;

    private final int[][] codes;
    private final long[] ticks;
    private final List<ScalarVector> values;
    private final int[] order;
    private int[] spare = {};

    private RowOrder(int[][] codes, long[] ticks, List<ScalarVector> values, int[] order) {
        this.codes = codes;
        this.ticks = ticks;
        this.values = values;
        this.order = order;
    }

    /** Each user's rows stay in the order that they have. */
    static int[] byUser(int[] users, int rows) {
        FixedVector owners = new FixedVector(DataType.IntegerType.UINT32);
        IntList starts = new IntList();
        for (int row = 0; row < rows; row++) {
            if (row == 0 || users[row] != users[row - 1]) {
                owners.add(users[row]);
                starts.add(row);
            }
        }
        int stretches = starts.size();
        starts.add(rows);
        int[] sorted = new RowSorter().sort(List.of(owners), stretches);
        int[] order = new int[rows];
        for (int i = 0, at = 0; i < stretches; i++) {
            for (int row = starts.get(sorted[i]), end = starts.get(sorted[i] + 1); row < end; row++) {
                order[at++] = row;
            }
        }
        return order;
    }

    /** @param values of each column's codes */
    static int[] of(int[][] codes, long[] ticks, int rows, List<ScalarVector> values) {
        int[] users = codes[Store.USER];
        int[] order = byUser(users, rows);
        RowOrder sorter = new RowOrder(codes, ticks, values, order);
        for (int from = 0, to = 1; from < rows; from = to++) {
            while (to < rows && users[order[to]] == users[order[from]]) {
                to++;
            }
            sorter.sort(from, to);
        }
        return order;
    }

    private void sort(int from, int to) {
        if (to - from <= INSERTION_LIMIT) {
            insert(from, to);
            return;
        }
        int middle = (from + to) >>> 1;
        sort(from, middle);
        sort(middle, to);
        if (isBefore(order[middle], order[middle - 1])) {
            merge(from, middle, to);
        }
    }

    private void insert(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            int row = order[i];
            int at = i;
            for (; at > from && isBefore(row, order[at - 1]); at--) {
                order[at] = order[at - 1];
            }
            order[at] = row;
        }
    }

    private void merge(int from, int middle, int to) {
        int count = middle - from;
        if (spare.length < count) {
            spare = new int[Bytes.grow(spare.length, count)];
        }
        System.arraycopy(order, from, spare, 0, count);
        for (int left = 0, right = middle, at = from; left < count; at++) {
            order[at] = right < to && isBefore(order[right], spare[left]) ? order[right++] : spare[left++];
        }
    }

    private boolean isBefore(int row, int other) {
        return ticks[row] != ticks[other] ? ticks[row] < ticks[other] : hasLesserValues(row, other);
    }

    private boolean hasLesserValues(int row, int other) {
        int result = 0;
        for (int column = Store.EVENT; result == 0 && column < values.size(); column++) {
            int[] own = codes[column];
            result = own[row] == own[other] ? 0 : values.get(column).compare(own[row], own[other]);
        }
        return result < 0;
    }
}
