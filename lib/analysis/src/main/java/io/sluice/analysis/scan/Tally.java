package io.sluice.analysis.scan;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Measures by cell number. The low numbers, which are all that most queries have, index an array. */
public final class Tally {
    private static final int MAX_DENSE = 1 << 20;

    private @Nullable Measure[] dense = new Measure[16];
    private final Map<Long, Measure> sparse = new HashMap<>();

    public Measure at(long cell) {
        Measure known = cell < dense.length ? dense[(int) cell] : null;
        return known != null ? known : find(cell);
    }

    Totals totals(LongFunction<Totals.Key> keys) {
        Totals totals = new Totals();
        for (int cell = 0; cell < dense.length; cell++) {
            Measure measure = dense[cell];
            if (measure != null) {
                totals.add(keys.apply(cell), measure);
            }
        }
        sparse.forEach((cell, measure) -> totals.add(keys.apply(cell), measure));
        return totals;
    }

    private Measure find(long cell) {
        if (cell >= MAX_DENSE) {
            Totals.checkSize(sparse.size());
            return sparse.computeIfAbsent(cell, unused -> new Measure());
        }
        if (cell >= dense.length) {
            dense = Arrays.copyOf(dense, 2 * Integer.highestOneBit((int) cell));
        }
        Measure fresh = new Measure();
        dense[(int) cell] = fresh;
        return fresh;
    }
}
