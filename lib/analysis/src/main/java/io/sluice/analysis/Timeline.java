package io.sluice.analysis;

/**
 * The events of some users, whole, ordered by user and then time. Flat arrays and bitmaps with no pointers, so that a
 * GPU can take them as they are. In every bitmap over the rows, row r is bit {@code r % 64} of word {@code r / 64}.
 *
 * @param times unsigned seconds
 * @param userEnds marks each user's last row
 * @param momentEnds marks the last of the rows that share a user and a time
 */
public record Timeline(int[] times, long[] userEnds, long[] momentEnds) {
    /** @param users anything that is equal within a user's rows and differs between neighbours */
    public static Timeline of(int[] users, int[] times) {
        int rows = times.length;
        long[] userEnds = new long[words(rows)];
        long[] momentEnds = new long[words(rows)];
        for (int row = 0; row < rows; row++) {
            boolean last = row + 1 == rows || users[row + 1] != users[row];
            userEnds[row >>> 6] |= (last ? 1L : 0) << row;
            momentEnds[row >>> 6] |= (last || times[row + 1] != times[row] ? 1L : 0) << row;
        }
        return new Timeline(times, userEnds, momentEnds);
    }

    public static int words(int rows) {
        return (rows + 63) >>> 6;
    }

    public int rows() {
        return times.length;
    }
}
