package io.sluice.core.sort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.ScalarVector;
import io.sluice.core.vector.StringVector;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RowSorterTest {
    @Test
    void agreesWithAStableComparisonSort() {
        RowSorter sorter = new RowSorter();
        for (long seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            int count = random.nextInt(1 << random.nextInt(14));
            List<ScalarVector> keys = Stream.generate(() -> randomKey(random, count))
                    .limit(random.nextInt(4))
                    .toList();
            Comparator<Integer> byKeys = (a, b) -> keys.stream()
                    .mapToInt(key -> key.compare(a, b))
                    .filter(order -> order != 0)
                    .findFirst()
                    .orElse(0);
            int[] expected = IntStream.range(0, count)
                    .boxed()
                    .sorted(byKeys)
                    .mapToInt(row -> row)
                    .toArray();
            assertThat(Arrays.copyOf(sorter.sort(keys, count), count))
                    .as("seed %d", seed)
                    .isEqualTo(expected);
        }
    }

    @Test
    void rowsOutOfOrderAreCaughtBeforeTheyAreWritten() {
        FixedVector key = new FixedVector(IntegerType.UINT8);
        key.add(2);
        key.add(1);
        assertThatThrownBy(() -> new KeyRuns(new int[] {0, 1}, 2).splitBy(key, false))
                .hasMessageContaining("out of order");
    }

    private static ScalarVector randomKey(Random random, int count) {
        List<String> types = List.of(
                "Int8",
                "UInt64",
                "Int128",
                "Float64",
                "Float32",
                "FixedString(9)",
                "String",
                "LowCardinality(String)",
                "Nullable(String)",
                "Nullable(Int32)");
        ScalarVector vector = ScalarVector.of(DataType.parse(types.get(random.nextInt(types.size()))));
        ScalarVector values = vector instanceof NullableVector nullable ? nullable.values() : vector;
        int alphabet = 1 + random.nextInt(4);
        for (int row = 0; row < count; row++) {
            byte[] bytes = new byte[values instanceof FixedVector fixed ? fixed.widthBytes() : random.nextInt(20)];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = new byte[] {0, -1, 127, -128}[random.nextInt(alphabet)];
            }
            if (vector instanceof NullableVector && random.nextInt(4) == 0) {
                vector.addZero();
            } else if (values instanceof FixedVector fixed) {
                fixed.data().write(bytes, 0, bytes.length);
            } else if (values instanceof StringVector strings) {
                strings.add(bytes, 0, bytes.length);
            } else {
                ((DictionaryVector) values).add(bytes, 0, bytes.length);
            }
        }
        return vector;
    }
}
