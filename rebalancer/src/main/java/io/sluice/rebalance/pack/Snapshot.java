package io.sluice.rebalance.pack;

import io.sluice.core.vector.IntList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster as the planners see it. Shards, parts and partitions are known by their positions. */
public record Snapshot(List<Bin> shards, List<Item> parts, int partitions) {
    /**
     * @param weight a shard of weight 0 neither gives nor takes, unless it is drained
     * @param fixedBytes what it holds besides its parts
     * @param roomBytes how much it may be sent
     */
    public record Bin(int weight, boolean drained, long fixedBytes, long roomBytes) {
        boolean counts() {
            return weight > 0 && !drained;
        }
    }

    public record Item(int shard, int partition, long bytes, boolean movable) {}

    public long[] loads() {
        long[] loads = shards.stream().mapToLong(Bin::fixedBytes).toArray();
        parts.forEach(part -> loads[part.shard] += part.bytes);
        return loads;
    }

    /** The coefficient of variation of bytes per weight, in which each shard counts by its weight. */
    public double cv(long[] loads) {
        double bytes = 0;
        double squares = 0;
        for (int shard = 0; shard < loads.length; shard++) {
            if (shards.get(shard).counts()) {
                bytes += (double) loads[shard];
                squares += (double) loads[shard] * (double) loads[shard] / shards.get(shard).weight;
            }
        }
        return cv(bytes, squares, weight());
    }

    /** @param squares the sum of each shard's bytes squared, over its weight */
    static double cv(double bytes, double squares, double weight) {
        return bytes == 0 ? 0 : Math.sqrt(Math.max(0, squares * weight / (bytes * bytes) - 1));
    }

    double weight() {
        return shards.stream().filter(Bin::counts).mapToInt(Bin::weight).sum();
    }

    /**
     * The mean of each partition's own CV, weighted by its bytes.
     *
     * @param shardOf where each part lies
     */
    public double spread(IntUnaryOperator shardOf) {
        double[] bytes = new double[partitions];
        double[] squares = new double[partitions];
        double[] cell = new double[partitions];
        List<IntList> held = byShard(shardOf);
        for (int shard = 0; shard < shards.size(); shard++) {
            int[] own = shards.get(shard).counts() ? held.get(shard).toArray() : new int[0];
            for (int part : own) {
                cell[parts.get(part).partition] += (double) parts.get(part).bytes;
            }
            for (int part : own) {
                int partition = parts.get(part).partition;
                bytes[partition] += cell[partition];
                squares[partition] += cell[partition] * cell[partition] / shards.get(shard).weight;
                cell[partition] = 0;
            }
        }
        double weight = weight();
        return IntStream.range(0, partitions)
                        .mapToDouble(i -> bytes[i] * cv(bytes[i], squares[i], weight))
                        .sum()
                / Math.max(1, Arrays.stream(bytes).sum());
    }

    List<IntList> byShard(IntUnaryOperator shardOf) {
        List<IntList> held = Stream.generate(IntList::new).limit(shards.size()).toList();
        for (int part = 0; part < parts.size(); part++) {
            held.get(shardOf.applyAsInt(part)).add(part);
        }
        return held;
    }
}
