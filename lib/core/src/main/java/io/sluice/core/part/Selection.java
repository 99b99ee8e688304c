package io.sluice.core.part;

import java.util.Arrays;

/**
 * The rows of a vector that go into a part, in order and cut into granules: granule {@code g} is
 * {@code rows[bounds[g]..bounds[g + 1])}.
 */
record Selection(int[] rows, int[] bounds) {
    static Selection of(int[] rows, int from, int to, int granuleRows) {
        int granules = (to - from - 1) / granuleRows + 1;
        int[] bounds = new int[granules + 1];
        Arrays.setAll(bounds, granule -> (int) Math.min(to, from + (long) granule * granuleRows));
        return new Selection(rows, bounds);
    }

    int granules() {
        return bounds.length - 1;
    }

    int start() {
        return bounds[0];
    }

    int end() {
        return bounds[granules()];
    }
}
