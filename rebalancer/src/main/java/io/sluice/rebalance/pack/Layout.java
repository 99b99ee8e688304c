package io.sluice.rebalance.pack;

import io.sluice.core.vector.IntList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** A snapshot with the moves decided so far. */
final class Layout {
    final Snapshot snapshot;
    final Levels levels;

    /** The shards that count, the emptiest first. */
    final NavigableSet<Integer> byLevel;

    private final long[] loads;
    private final long[] received;
    private final int[] places;
    private final List<IntList> held;
    private final double[] partitionBytes;
    private final Map<Integer, Map<Integer, Long>> cells = new HashMap<>();
    private final double weight;
    private double bytes;
    private double squares;

    Layout(Snapshot snapshot, Levels levels) {
        this.snapshot = snapshot;
        this.levels = levels;
        loads = snapshot.loads();
        received = new long[loads.length];
        places = snapshot.parts().stream().mapToInt(Snapshot.Item::shard).toArray();
        held = snapshot.byShard(part -> places[part]);
        partitionBytes = new double[snapshot.partitions()];
        snapshot.parts().forEach(part -> partitionBytes[part.partition()] += (double) part.bytes());
        weight = snapshot.weight();
        byLevel = new TreeSet<>(Comparator.comparingDouble(this::level).thenComparing(shard -> shard));
        IntStream.range(0, loads.length).forEach(shard -> count(shard, 1));
    }

    double cv() {
        return Snapshot.cv(bytes, squares, weight);
    }

    Snapshot.Item part(int part) {
        return snapshot.parts().get(part);
    }

    /** The parts that the shard began with. */
    IntStream partsOf(int shard) {
        return IntStream.of(held.get(shard).toArray());
    }

    boolean isMoved(int part) {
        return places[part] != part(part).shard();
    }

    int weight(int shard) {
        return snapshot.shards().get(shard).weight();
    }

    double level(int shard) {
        return (double) loads[shard] / weight(shard);
    }

    /** What the shard has yet to give. */
    long surplus(int shard) {
        return (long) ((double) loads[shard] - levels.high() * weight(shard));
    }

    /** What the shard has yet to take, and has the disk for. */
    long want(int shard) {
        return Math.min(room(shard), (long) (levels.low() * weight(shard) - (double) loads[shard]));
    }

    long room(int shard) {
        return snapshot.shards().get(shard).roomBytes() - received[shard];
    }

    /** The shard's part of a partition, by weight. */
    double fairShare(int shard, int partition) {
        return Math.max(1, partitionBytes[partition] * weight(shard) / weight);
    }

    /** The bytes of each partition that the shard holds. */
    Map<Integer, Long> cells(int shard) {
        return cells.computeIfAbsent(shard, _ -> {
            Map<Integer, Long> own = new HashMap<>();
            partsOf(shard)
                    .forEach(
                            part -> own.merge(part(part).partition(), part(part).bytes(), Long::sum));
            return own;
        });
    }

    /** Above 1 if most of this part would be more than the shard's fair share of its partition. */
    double crowding(int part, int shard) {
        Snapshot.Item item = part(part);
        return ((double) cells(shard).getOrDefault(item.partition(), 0L) + item.bytes() / 2.0)
                / fairShare(shard, item.partition());
    }

    /** To its own shard, that undoes its move. */
    void move(int part, int target) {
        Snapshot.Item item = part(part);
        add(places[part], item, -item.bytes());
        add(target, item, item.bytes());
        places[part] = target;
    }

    Packing result(Packer packer) {
        long moved = Arrays.stream(received).sum();
        return new Packing(packer, places, loads, moved, snapshot.cv(loads));
    }

    int placeOf(int part) {
        return places[part];
    }

    private void add(int shard, Snapshot.Item item, long change) {
        cells(shard).merge(item.partition(), change, Long::sum);
        count(shard, -1);
        loads[shard] += change;
        received[shard] += shard == item.shard() ? 0 : change;
        count(shard, 1);
    }

    private void count(int shard, int sign) {
        if (snapshot.shards().get(shard).counts()) {
            bytes += (double) (sign * loads[shard]);
            squares += (double) (sign * loads[shard]) * level(shard);
            var _ = sign > 0 ? byLevel.add(shard) : byLevel.remove(shard);
        }
    }
}
