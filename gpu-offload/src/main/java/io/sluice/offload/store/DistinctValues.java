package io.sluice.offload.store;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.ByteDictionary;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ScalarVector;
import java.util.Arrays;

/** Numbers a column's distinct values, NULL among them, and keeps them in their own type. */
final class DistinctValues {
    private final ByteDictionary dictionary = new ByteDictionary();
    private final ScalarVector values;
    private final ByteSink key = new ByteSink();

    DistinctValues(DataType type) {
        values = ScalarVector.of(type);
    }

    /** The value of each code. */
    ScalarVector values() {
        return values;
    }

    long bytes() {
        return dictionary.usedBytes() + values.usedBytes();
    }

    void encode(ScalarVector source, int[] codes) {
        int rows = source.size();
        if (source instanceof DictionaryVector coded) {
            int[] known = new int[coded.keys().size()];
            Arrays.fill(known, -1);
            int[] theirs = coded.codes().array();
            for (int row = 0; row < rows; row++) {
                if (known[theirs[row]] < 0) {
                    known[theirs[row]] = code(source, row);
                }
                codes[row] = known[theirs[row]];
            }
        } else if (source instanceof FixedVector fixed && fixed.widthBytes() <= 8) {
            for (int row = 0; row < rows; row++) {
                codes[row] =
                        row > 0 && fixed.getBits(row) == fixed.getBits(row - 1) ? codes[row - 1] : code(source, row);
            }
        } else {
            for (int row = 0; row < rows; row++) {
                codes[row] = code(source, row);
            }
        }
    }

    private int code(ScalarVector source, int row) {
        key.clear();
        source.writeValue(row, key);
        int count = dictionary.size();
        int code = dictionary.code(key.array(), 0, key.size());
        if (code == count) {
            values.addFrom(source, row);
        }
        return code;
    }
}
