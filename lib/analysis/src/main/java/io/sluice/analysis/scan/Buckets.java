package io.sluice.analysis.scan;

import java.util.stream.IntStream;

/**
 * Consecutive hours, days, weeks or months. A table over equal slots finds a tick's bucket with neither a division nor
 * a search. A slot is shorter than all buckets but those that a change of the clocks has cut.
 *
 * @param starts the first tick of each bucket, and then the end of the last
 * @param slots the bucket in which each stretch of {@code 1 << shift} ticks begins
 */
public record Buckets(long[] starts, int shift, int[] slots) {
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
        return new Buckets(starts, shift, slots);
    }

    public int count() {
        return starts.length - 1;
    }

    /** The tick must be in one of the buckets. */
    public int indexOf(long tick) {
        int bucket = slots[(int) ((tick - starts[0]) >>> shift)];
        bucket += (int) ((starts[bucket + 1] - 1 - tick) >>> 63);
        while (tick >= starts[bucket + 1]) {
            bucket++;
        }
        return bucket;
    }
}
