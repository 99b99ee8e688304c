package io.sluice.analysis.scan;

import java.util.function.IntUnaryOperator;

/**
 * A number for each row: its group in a breakdown, or its node in a path.
 *
 * @param constantPerUser true only if no user's rows differ
 */
public record Keys(IntUnaryOperator numbers, boolean constantPerUser) {
    public static final Keys NONE = new Keys(row -> 0, true);

    public int of(int row) {
        return numbers.applyAsInt(row);
    }
}
