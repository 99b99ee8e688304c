package io.sluice.rebalance.pack;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;

/** A shard's movable parts, in the order that evens out its partitions: first those of which it has most over its share. */
final class Donor {
    /** So many parts are tried before the least bad one is taken. */
    private static final int TRIES = 16;

    private record Ranked(int part, double excess) {}

    private final Layout layout;
    private final Deque<Integer> queue = new ArrayDeque<>();

    Donor(Layout layout, int shard) {
        this.layout = layout;
        Map<Integer, Long> left = new HashMap<>(layout.cells(shard));
        List<Ranked> ranked = new ArrayList<>();
        layout.partsOf(shard)
                .filter(part -> layout.part(part).movable())
                .boxed()
                .sorted(Comparator.comparingLong(part -> -layout.part(part).bytes()))
                .forEach(part -> {
                    Snapshot.Item item = layout.part(part);
                    long after = left.merge(item.partition(), -item.bytes(), Long::sum);
                    ranked.add(new Ranked(
                            part, ((double) after + item.bytes() / 2.0) / layout.fairShare(shard, item.partition())));
                });
        // Or shards whose partitions are alike would all give up the same ones.
        Collections.shuffle(ranked, new SplittableRandom(shard));
        ranked.sort(Comparator.comparingDouble(Ranked::excess).reversed());
        ranked.forEach(own -> queue.add(own.part()));
    }

    /**
     * Gives up the next part that does not crowd its partition where it goes.
     *
     * @param maxBytes larger parts are not offered again
     */
    OptionalInt take(long maxBytes, IntToDoubleFunction crowding) {
        List<Integer> tried = new ArrayList<>();
        while (!queue.isEmpty() && tried.size() < TRIES) {
            int part = queue.remove();
            if (layout.part(part).bytes() <= maxBytes) {
                tried.add(part);
                if (crowding.applyAsDouble(part) <= 1) {
                    break;
                }
            }
        }
        Optional<Integer> best = tried.stream().min(Comparator.comparingDouble(crowding::applyAsDouble));
        best.ifPresent(tried::remove);
        queue.addAll(tried);
        return best.map(OptionalInt::of).orElseGet(OptionalInt::empty);
    }
}
