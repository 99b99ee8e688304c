package io.sluice.rebalance.pack;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/** From the fullest shard to the emptiest, for as long as a part fits between their {@link Levels}. */
final class Greedy {
    private Greedy() {}

    static void pack(Layout layout) {
        Map<Integer, Donor> donors = new HashMap<>();
        Comparator<Integer> byLevel = Comparator.comparingDouble(layout::level);
        Queue<Integer> fullest = new PriorityQueue<>(byLevel.reversed());
        layout.byLevel.stream().filter(shard -> layout.surplus(shard) > 0).forEach(fullest::add);
        // By what they lack, since a shard that is short of disk may be the emptiest.
        Queue<Integer> emptiest = new PriorityQueue<>(Comparator.comparingLong(shard -> -layout.want(shard)));
        emptiest.addAll(
                layout.byLevel.stream().filter(shard -> layout.want(shard) > 0).toList());
        while (!fullest.isEmpty() && !emptiest.isEmpty()) {
            int source = fullest.remove();
            int target = emptiest.remove();
            donors.computeIfAbsent(source, _ -> new Donor(layout, source))
                    .take(Math.min(layout.surplus(source), layout.want(target)), part -> layout.crowding(part, target))
                    .ifPresent(part -> {
                        layout.move(part, target);
                        fullest.add(source);
                    });
            emptiest.add(target);
        }
    }
}
