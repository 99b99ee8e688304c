package io.sluice.core.eval;

import io.sluice.core.vector.Block;
import io.sluice.core.vector.FixedVector;
import java.util.Arrays;
import java.util.Optional;

/**
 * A column whose values crowd into a range shorter than the column, as a few days' seconds do. An expression of it
 * alone needs computing only once for each value, which spares the server most of the rows.
 */
final class DenseColumn {
    private final Block distinct;
    private final int[] distinctOfRow;

    private DenseColumn(Block distinct, int[] distinctOfRow) {
        this.distinct = distinct;
        this.distinctOfRow = distinctOfRow;
    }

    static Optional<DenseColumn> of(Block inputs) {
        if (inputs.vectors().size() != 1
                || !(inputs.vectors().get(0) instanceof FixedVector column)
                || column.widthBytes() > 8) {
            return Optional.empty();
        }
        int rows = column.size();
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int row = 0; row < rows; row++) {
            least = Math.min(least, column.getBits(row));
            greatest = Math.max(greatest, column.getBits(row));
        }
        if (Long.compareUnsigned(greatest - least, rows / 2) >= 0) {
            return Optional.empty();
        }
        return Optional.of(number(inputs, least, (int) (greatest - least) + 1));
    }

    Block distinct() {
        return distinct;
    }

    /** Gives each row the results of its value. */
    Block spread(Block results) {
        return results.gather(distinctOfRow, 0, distinctOfRow.length);
    }

    /** Only values that occur are listed: an expression may throw on others. */
    private static DenseColumn number(Block inputs, long least, int span) {
        FixedVector column = inputs.fixed(0);
        int[] ofRow = new int[column.size()];
        int[] ofValue = new int[span];
        for (int row = 0; row < ofRow.length; row++) {
            ofRow[row] = (int) (column.getBits(row) - least);
            ofValue[ofRow[row]] = 1;
        }
        Block distinct = Block.empty(inputs.columns());
        FixedVector values = distinct.fixed(0);
        for (int offset = 0, count = 0; offset < span; offset++) {
            if (ofValue[offset] != 0) {
                ofValue[offset] = count++;
                values.add(least + offset);
            }
        }
        Arrays.setAll(ofRow, row -> ofValue[ofRow[row]]);
        return new DenseColumn(distinct, ofRow);
    }
}
