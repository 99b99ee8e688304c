package io.sluice.core.sort;

import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ScalarVector;
import java.util.Arrays;

/** Walks sorted rows key by key with plain comparisons: it finds where keys change, and proves the order. */
public final class KeyRuns {
    private static final int BATCH = 1024;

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
    public void splitBy(ScalarVector key, boolean descending) {
        int sign = descending ? -1 : 1;
        boolean ordered = (key instanceof FixedVector fixed && fixed.words() == 1)
                ? splitByWord(fixed, sign)
                : splitByComparing(key, sign);
        if (!ordered) {
            throw new IllegalStateException("rows are out of order");
        }
    }

    /** Whether a position after the first differs from the one before it. */
    public boolean startsRun(int position) {
        return differs[position];
    }

    /** Whether two of the positions {@code [from, to)} are equal in every key so far. */
    public boolean hasTies(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            if (!differs[i]) {
                return true;
            }
        }
        return false;
    }

    private boolean splitByComparing(ScalarVector key, int sign) {
        boolean ordered = true;
        for (int i = 1; i < count; i++) {
            if (!differs[i]) {
                int order = key.compare(rows[i - 1], rows[i]);
                ordered &= sign * order <= 0;
                differs[i] = order != 0;
            }
        }
        return ordered;
    }

    /** Fetches a batch of keys before it compares any, so that their cache misses overlap. */
    private boolean splitByWord(FixedVector key, int sign) {
        long[] words = new long[BATCH + 1];
        boolean ordered = true;
        for (int from = 0; from < count - 1; from += BATCH) {
            int length = Math.min(BATCH + 1, count - from);
            key.orderedWords(rows, from, length, 0, words, 0);
            for (int i = 1; i < length; i++) {
                ordered &= differs[from + i] || sign * Long.compareUnsigned(words[i - 1], words[i]) <= 0;
                differs[from + i] |= words[i - 1] != words[i];
            }
        }
        return ordered;
    }

    /** Where each run of equal keys starts, and last the row count. */
    public int[] bounds() {
        IntList bounds = new IntList();
        for (int i = 0; i < count; i++) {
            if (i == 0 || differs[i]) {
                bounds.add(i);
            }
        }
        bounds.add(count);
        return Arrays.copyOf(bounds.array(), bounds.size());
    }
}
