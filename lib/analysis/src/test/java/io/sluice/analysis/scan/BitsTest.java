package io.sluice.analysis.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The word-wise tricks, against their definitions row by row. */
class BitsTest {
    @Test
    void aRunsLastRowIsSetIfAnyOfItsRowsIs() {
        for (long seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            int rows = 1 + random.nextInt(1000);
            int runLength = 1 << random.nextInt(9);
            int sparseness = 1 << random.nextInt(9);
            long[] ends = Bits.of(rows, row -> row == rows - 1 || random.nextInt(runLength) == 0);
            long[] bits = Bits.of(rows, row -> random.nextInt(sparseness) == 0);
            long[] expected = new long[ends.length];
            for (int row : Bits.rows(bits)) {
                Bits.fill(expected, Bits.next(ends, row), Bits.next(ends, row));
            }
            assertThat(Bits.toEnds(bits, ends)).as("seed %d", seed).isEqualTo(expected);
        }
    }

    @Test
    void aBucketHoldsItsFirstTickAndItsLast() {
        for (long seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            long length = 1 + random.nextLong(1L << random.nextInt(48));
            long first = random.nextLong() >> 4;
            long[] starts = LongStream.rangeClosed(0, 1 + random.nextInt(400))
                    .map(i -> first + i * length)
                    .toArray();
            Buckets buckets = Buckets.of(starts);
            for (int i = 0; i < buckets.count(); i++) {
                assertThat(new int[] {buckets.indexOf(starts[i]), buckets.indexOf(starts[i + 1] - 1)})
                        .as("seed %d", seed)
                        .containsOnly(i);
            }
        }
    }
}
