package io.sluice.core.vector;

import io.sluice.core.type.DataType;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A LowCardinality column as ClickHouse sees it: distinct keys, and a code for each row.
 *
 * @param reserved how many keys come first whether used or not: a placeholder for NULL if the type has it, and then
 *     the type's zero
 */
public record Coded(ScalarVector keys, int[] codes, int reserved) {
    public static Coded of(DataType type, ScalarVector vector) {
        if (vector instanceof DictionaryVector strings) {
            return new Coded(strings.keys(), strings.codes().array(), 1);
        }
        ScalarVector keys = ScalarVector.of(type.unwrapped());
        keys.addZero();
        int[] codes = new int[vector.size()];
        if (vector instanceof NullableVector nullable) {
            Coded values = of(type, nullable.values());
            IntStream.range(0, values.keys.size()).forEach(key -> keys.addFrom(values.keys, key));
            Arrays.setAll(codes, row -> nullable.isNull(row) ? 0 : values.codes[row] + 1);
            return new Coded(keys, codes, 2);
        }
        FixedVector fixed = (FixedVector) vector;
        int width = fixed.widthBytes();
        ByteDictionary seen = new ByteDictionary();
        seen.code(new byte[width], 0, width);
        for (int row = 0; row < codes.length; row++) {
            codes[row] = seen.code(fixed.data().array(), row * width, width);
            if (seen.size() > keys.size()) {
                keys.addFrom(fixed, row);
            }
        }
        return new Coded(keys, codes, 1);
    }
}
