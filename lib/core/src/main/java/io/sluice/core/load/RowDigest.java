package io.sluice.core.load;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.CityHash;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ColumnVector;

/** Tells one input from another where there are no files to go by. */
final class RowDigest {
    private RowDigest() {}

    /** The sum of a hash of each row. */
    static long of(Block block) {
        ByteSink bytes = new ByteSink();
        long sum = 0;
        for (int row = 0, rows = block.rows(); row < rows; row++) {
            bytes.clear();
            for (ColumnVector vector : block.vectors()) {
                vector.writeValue(row, bytes);
            }
            sum += CityHash.hash(bytes.array(), 0, bytes.size()).low();
        }
        return sum;
    }
}
