package io.sluice.core.sort;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.vector.ColumnVector;
import java.util.Arrays;
import java.util.Collection;
import java.util.Set;

/**
 * Makes reading in sorted order cheap. Following a permutation through a large buffer misses the cache for every value.
 * So each run of rows that fits the cache is first put in order, in place; the whole order then only interleaves the
 * runs, and uses all of every cache line that it fetches.
 */
public final class SortedRuns {
    private static final int RUN_SHIFT = 14;

    private SortedRuns() {}

    /** Moves the rows of the vectors, and rewrites the first {@code count} entries of {@code order} to match. */
    public static void arrange(Collection<? extends ColumnVector> vectors, int[] order, int count) {
        int runs = (count >>> RUN_SHIFT) + 1;
        if (runs == 1) {
            return;
        }
        int[] next = new int[runs];
        Arrays.setAll(next, run -> run << RUN_SHIFT);
        int[] sources = new int[count];
        for (int i = 0; i < count; i++) {
            int row = order[i];
            order[i] = next[row >>> RUN_SHIFT]++;
            sources[order[i]] = row & ((1 << RUN_SHIFT) - 1);
        }
        ByteSink scratch = new ByteSink();
        // A key may be one of the columns, and must move only once.
        for (ColumnVector vector : Set.<ColumnVector>copyOf(vectors)) {
            for (int first = 0; first < count; first += 1 << RUN_SHIFT) {
                vector.reorder(
                        first, Arrays.copyOfRange(sources, first, Math.min(count, first + (1 << RUN_SHIFT))), scratch);
            }
        }
    }
}
