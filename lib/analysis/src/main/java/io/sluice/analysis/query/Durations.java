package io.sluice.analysis.query;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * How long users took, in seconds. All are NaN if there were none.
 *
 * @param upTo for each of the ascending durations, how many users took no longer
 */
record Durations(double[] seconds, long[] upTo) {
    static Durations of(Map<Long, Long> usersByTicks, long ticksPerSecond) {
        NavigableMap<Long, Long> sorted = new TreeMap<>(usersByTicks);
        long[] upTo = sorted.values().stream().mapToLong(users -> users).toArray();
        Arrays.parallelPrefix(upTo, Long::sum);
        return new Durations(
                sorted.keySet().stream()
                        .mapToDouble(ticks -> (double) ticks / ticksPerSecond)
                        .toArray(),
                upTo);
    }

    double mean() {
        return Field.ratio(
                IntStream.range(0, upTo.length)
                        .mapToDouble(i -> seconds[i] * (upTo[i] - (i == 0 ? 0 : upTo[i - 1])))
                        .sum(),
                (double) users());
    }

    /** Interpolated, as by {@code quantileExactInclusive}. */
    double quantile(double level) {
        if (users() == 0) {
            return Double.NaN;
        }
        double rank = level * (users() - 1);
        double low = at((long) rank);
        return low + (at((long) Math.ceil(rank)) - low) * (rank - Math.floor(rank));
    }

    private long users() {
        return upTo.length == 0 ? 0 : upTo[upTo.length - 1];
    }

    private double at(long rank) {
        int found = Arrays.binarySearch(upTo, rank + 1);
        return seconds[found < 0 ? ~found : found];
    }
}
