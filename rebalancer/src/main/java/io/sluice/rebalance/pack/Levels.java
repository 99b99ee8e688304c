package io.sluice.rebalance.pack;

import java.util.Arrays;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * How a CV would be reached if parts could be cut anywhere: the shards above one level give down to it, and those below
 * another take up to it. No plan can move less.
 *
 * @param high in bytes per weight, as is {@code low}
 */
public record Levels(double high, double low, long bytes) {
    private static final int HALVINGS = 50;

    public static Levels toReach(Snapshot snapshot, double cv) {
        long[] loads = snapshot.loads();
        int[] counted = IntStream.range(0, loads.length)
                .filter(shard -> snapshot.shards().get(shard).counts())
                .toArray();
        double[] weights = Arrays.stream(counted)
                .mapToDouble(shard -> snapshot.shards().get(shard).weight())
                .toArray();
        double[] levels = IntStream.range(0, counted.length)
                .mapToDouble(i -> (double) loads[counted[i]] / weights[i])
                .toArray();
        double drained = IntStream.range(0, loads.length)
                .filter(shard -> snapshot.shards().get(shard).drained())
                .mapToDouble(shard -> loads[shard])
                .sum();
        Water water = new Water(levels, weights);
        double mean = (water.sum(level -> level) + drained) / snapshot.weight();
        DoubleUnaryOperator given = high -> drained + water.sum(level -> Math.max(0, level - high));
        DoubleUnaryOperator lowFor = high -> {
            double bytes = given.applyAsDouble(high);
            return last(0, mean, low -> water.sum(level -> Math.max(0, low - level)) <= bytes);
        };
        double high = last(mean, Math.max(mean, Arrays.stream(levels).max().orElse(0)), top -> {
            double low = lowFor.applyAsDouble(top);
            return Math.sqrt(water.sum(level -> Math.pow(Math.clamp(level, low, top) - mean, 2)) / snapshot.weight())
                    <= cv * mean;
        });
        return new Levels(high, lowFor.applyAsDouble(high), Math.round(given.applyAsDouble(high)));
    }

    private record Water(double[] levels, double[] weights) {
        double sum(DoubleUnaryOperator perWeight) {
            double sum = 0;
            for (int i = 0; i < levels.length; i++) {
                sum += weights[i] * perWeight.applyAsDouble(levels[i]);
            }
            return sum;
        }
    }

    /** The greatest value in a range for which a test holds, given that it holds for all below. */
    private static double last(double from, double to, DoublePredicate holds) {
        double yes = from;
        double no = to;
        for (int i = 0; i < HALVINGS; i++) {
            double middle = (yes + no) / 2;
            if (holds.test(middle)) {
                yes = middle;
            } else {
                no = middle;
            }
        }
        return yes;
    }
}
