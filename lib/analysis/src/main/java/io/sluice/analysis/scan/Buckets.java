package io.sluice.analysis.scan;

import java.util.stream.IntStream;

/**
 * Consecutive hours, days, weeks or months. A table over equal slots finds a tick's bucket with neither a division nor
 * a search. A slot is shorter than all buckets but those that a change of the clocks has cut.
 *
 * @param starts the first tick of each bucket, and then the end of the last
 * @param slots the bucket in which each stretch of {@code 1 << shift} ticks begins
 * @param inverse where all are equally long, 2^63 over that length, which does without the table; else 0
 */
public record Buckets(long[] starts, int shift, int[] slots, long inverse) {
    public static Buckets of(long[] starts) {
        long shortest = IntStream.range(1, starts.length)
                .mapToLong(i -> starts[i] - starts[i - 1])
                .min()
                .orElseThrow();
        long quarterOfMean = Long.divideUnsigned(starts[starts.length - 1] - starts[0], 4L * starts.length);
        int shift = 63 - Long.numberOfLeadingZeros(Math.max(shortest, quarterOfMean));
        int[] slots = new int[Math.toIntExact((starts[starts.length - 1] - 1 - starts[0]) >>> shift) + 1];
        for (int slot = 0, bucket = 0; slot < slots.length; slot++) {
            while (starts[0] + ((long) slot << shift) >= starts[bucket + 1]) {
                bucket++;
            }
            slots[slot] = bucket;
        }
        // The product is exact while the offset times the length fits a long.
        long range = starts[starts.length - 1] - starts[0];
        boolean even = range > 0
                && shortest > 1
                && range < Long.MAX_VALUE / shortest
                && range == shortest * (starts.length - 1);
        return new Buckets(starts, shift, slots, even ? Long.MAX_VALUE / shortest + 1 : 0);
    }

    public int count() {
        return starts.length - 1;
    }

    /** The tick must be in one of the buckets. */
    public int indexOf(long tick) {
        return inverse != 0 ? (int) Math.multiplyHigh(2 * (tick - starts[0]), inverse) : lookUp(tick);
    }

    private int lookUp(long tick) {
        int bucket = slots[(int) ((tick - starts[0]) >>> shift)];
        bucket += (int) ((starts[bucket + 1] - 1 - tick) >>> 63);
        while (tick >= starts[bucket + 1]) {
            bucket++;
        }
        return bucket;
    }
}
