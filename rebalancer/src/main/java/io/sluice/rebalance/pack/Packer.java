package io.sluice.rebalance.pack;

import static java.util.stream.Collectors.toCollection;

import io.sluice.core.Parallel;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The ways to choose moves. Each first empties the drained shards, and ends by closing the gaps that its own rule has left. */
public enum Packer {
    BEST_FIT(BestFit::pack),
    GREEDY(Greedy::pack);

    /** Aiming a little under the target leaves slack for parts that do not fit exactly. */
    private static final double AIM = 0.9;

    /** A move must do more than swap which shard is the fuller. At 2 it would gain nothing. */
    private static final double MAX_OVERSHOOT = 1.5;

    /** Shards or parts that are about as good, among which the least crowded is taken. */
    private static final int CHOICES = 8;

    @SuppressWarnings("ImmutableEnumChecker") // a static method
    private final Consumer<Layout> rule;

    Packer(Consumer<Layout> rule) {
        this.rule = rule;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Of the plans that reach the target, the one that moves least; if none does, the most even. */
    public static Packing best(List<Packer> packers, Snapshot snapshot, double targetCv) {
        Levels levels = Levels.toReach(snapshot, AIM * targetCv);
        return Parallel.map(packers, packer -> packer.pack(new Layout(snapshot, levels), targetCv)).stream()
                .min(Comparator.<Packing>comparingDouble(packing -> Math.max(targetCv, packing.cv()))
                        .thenComparingLong(Packing::movedBytes))
                .orElseThrow();
    }

    private Packing pack(Layout layout, double targetCv) {
        drain(layout);
        if (layout.cv() > targetCv) {
            rule.accept(layout);
            topUp(layout, targetCv);
            takeBackNeedless(layout, targetCv);
        }
        return layout.result(this);
    }

    /** A part that fits no disk stays. */
    private static void drain(Layout layout) {
        IntStream.range(0, layout.snapshot.shards().size())
                .filter(shard -> layout.snapshot.shards().get(shard).drained())
                .flatMap(layout::partsOf)
                .filter(part -> layout.part(part).movable())
                .boxed()
                .sorted(Comparator.comparingLong(part -> -layout.part(part).bytes()))
                .forEach(part -> {
                    long bytes = layout.part(part).bytes();
                    List<Integer> emptiest = layout.byLevel.stream()
                            .filter(shard -> layout.room(shard) >= bytes)
                            .limit(CHOICES)
                            .toList();
                    emptiest.stream()
                            .filter(shard -> layout.want(shard) >= bytes)
                            .min(Comparator.comparingDouble(shard -> layout.crowding(part, shard)))
                            .or(() -> emptiest.stream().findFirst())
                            .ifPresent(shard -> layout.move(part, shard));
                });
    }

    /** Moves the smallest parts that still help. */
    private static void topUp(Layout layout, double targetCv) {
        Map<Integer, Deque<Integer>> smallest = new HashMap<>();
        Set<Integer> spent = new HashSet<>();
        while (layout.cv() > targetCv && spent.size() < layout.byLevel.size()) {
            int source = layout.byLevel.reversed().stream()
                    .filter(shard -> !spent.contains(shard))
                    .findFirst()
                    .orElseThrow();
            Deque<Integer> parts = smallest.computeIfAbsent(
                    source,
                    _ -> layout.partsOf(source)
                            .filter(part -> layout.part(part).movable() && !layout.isMoved(part))
                            .boxed()
                            .sorted(Comparator.comparingLong(
                                    part -> layout.part(part).bytes()))
                            .collect(toCollection(ArrayDeque::new)));
            long least = parts.isEmpty()
                    ? Long.MAX_VALUE
                    : layout.part(parts.element()).bytes();
            Optional<Integer> found = layout.byLevel.headSet(source).stream()
                    .filter(shard -> helps(layout, least, source, shard))
                    .findFirst();
            if (found.isEmpty()) {
                spent.add(source);
                continue;
            }
            int target = found.get();
            Integer chosen = parts.stream()
                    .limit(4 * CHOICES)
                    .filter(part -> layout.part(part).bytes() <= 2 * least
                            && helps(layout, layout.part(part).bytes(), source, target))
                    .min(Comparator.comparingDouble(part -> Math.max(1, layout.crowding(part, target))))
                    .orElseThrow();
            parts.remove(chosen);
            layout.move(chosen, target);
        }
    }

    private static boolean helps(Layout layout, long bytes, int source, int target) {
        return bytes <= layout.room(target)
                && bytes * (1.0 / layout.weight(source) + 1.0 / layout.weight(target))
                        <= MAX_OVERSHOOT * (layout.level(source) - layout.level(target));
    }

    /** The most crowding first, so that no partition loses all its moves. */
    private static void takeBackNeedless(Layout layout, double targetCv) {
        record Moved(int part, double crowding) {}
        double allowed = Math.max(targetCv, layout.cv());
        IntStream.range(0, layout.snapshot.parts().size())
                .filter(part -> layout.isMoved(part)
                        && layout.byLevel.contains(layout.part(part).shard()))
                .mapToObj(part -> new Moved(part, layout.crowding(part, layout.placeOf(part))))
                .sorted(Comparator.comparingDouble(Moved::crowding).reversed())
                .forEach(moved -> {
                    int target = layout.placeOf(moved.part);
                    layout.move(moved.part, layout.part(moved.part).shard());
                    if (layout.cv() > allowed) {
                        layout.move(moved.part, target);
                    }
                });
    }
}
