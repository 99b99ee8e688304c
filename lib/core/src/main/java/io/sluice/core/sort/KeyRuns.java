package io.sluice.core.sort;

import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ScalarVector;
import java.util.Arrays;

/** Walks sorted rows key by key with plain comparisons: it finds where keys change, and proves the order. */
public final class KeyRuns {
    private final int[] rows;
    private final int count;
    /** Whether position i differs from the one before in a key seen so far. */
    private final boolean[] differs;

    public KeyRuns(int[] rows, int count) {
        this.rows = rows;
        this.count = count;
        this.differs = new boolean[count];
    }

    /** @throws IllegalStateException if rows that were equal so far are out of order by this key */
    public void splitBy(ScalarVector key) {
        for (int i = 1; i < count; i++) {
            if (!differs[i]) {
                int order = key.compare(rows[i - 1], rows[i]);
                if (order > 0) {
                    throw new IllegalStateException("rows " + rows[i - 1] + " and " + rows[i] + " are out of order");
                }
                differs[i] = order < 0;
            }
        }
    }

    public boolean startsRun(int position) {
        return position == 0 || differs[position];
    }

    /** Where each run of equal keys starts, and last the row count. */
    public int[] bounds() {
        IntList bounds = new IntList();
        for (int i = 0; i < count; i++) {
            if (startsRun(i)) {
                bounds.add(i);
            }
        }
        bounds.add(count);
        return Arrays.copyOf(bounds.array(), bounds.size());
    }
}
