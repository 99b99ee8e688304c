package io.sluice.rebalance.pack;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalInt;
import java.util.SortedSet;
import java.util.TreeSet;

/** Each full shard gives up its surplus. The parts then go, largest first, to the shard that they fill most exactly. */
final class BestFit {
    /** So many shards are tried for one that is not crowded with the part's partition. */
    private static final int TRIES = 128;

    private record Gap(long bytes, int shard) {}

    private BestFit() {}

    static void pack(Layout layout) {
        NavigableSet<Gap> gaps =
                new TreeSet<>(Comparator.comparingLong(Gap::bytes).thenComparingInt(Gap::shard));
        layout.byLevel.stream()
                .filter(shard -> layout.want(shard) > 0)
                .forEach(shard -> gaps.add(new Gap(layout.want(shard), shard)));
        for (int part : gaps.isEmpty() ? List.<Integer>of() : surplus(layout, gaps)) {
            SortedSet<Gap> fitting = gaps.tailSet(new Gap(layout.part(part).bytes(), -1));
            Gap best = null;
            double least = Double.MAX_VALUE;
            Iterator<Gap> tightest = fitting.iterator();
            for (int tries = 0; tries < TRIES && least > 1 && tightest.hasNext(); tries++) {
                Gap gap = tightest.next();
                double crowding = layout.crowding(part, gap.shard());
                if (crowding < least) {
                    best = gap;
                    least = crowding;
                }
            }
            if (best != null) {
                gaps.remove(best);
                layout.move(part, best.shard());
                gaps.add(new Gap(layout.want(best.shard()), best.shard()));
            }
        }
    }

    /** Of each partition about as much as the takers lack. */
    private static List<Integer> surplus(Layout layout, NavigableSet<Gap> gaps) {
        double[] lacking = new double[layout.snapshot.partitions()];
        double[] given = new double[lacking.length];
        for (Gap gap : gaps) {
            Map<Integer, Long> cells = layout.cells(gap.shard());
            Arrays.setAll(
                    lacking,
                    i -> lacking[i]
                            + Math.max(0, layout.fairShare(gap.shard(), i) - (double) cells.getOrDefault(i, 0L)));
        }
        List<Integer> parts = new ArrayList<>();
        for (int shard : layout.byLevel.stream()
                .filter(shard -> layout.surplus(shard) > 0)
                .toList()) {
            Donor donor = new Donor(layout, shard);
            for (long left = layout.surplus(shard); ; ) {
                OptionalInt next = donor.take(Math.min(left, gaps.last().bytes()), part -> {
                    Snapshot.Item item = layout.part(part);
                    return (given[item.partition()] + item.bytes() / 2.0) / Math.max(1, lacking[item.partition()]);
                });
                if (next.isEmpty()) {
                    break;
                }
                Snapshot.Item item = layout.part(next.getAsInt());
                given[item.partition()] += (double) item.bytes();
                left -= item.bytes();
                parts.add(next.getAsInt());
            }
        }
        parts.sort(Comparator.comparingLong(part -> -layout.part(part).bytes()));
        return parts;
    }
}
