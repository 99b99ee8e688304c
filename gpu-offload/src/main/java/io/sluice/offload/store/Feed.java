package io.sluice.offload.store;

import static java.util.Objects.requireNonNull;

import io.sluice.core.table.PartName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows the table on one shard. Units that are as they were, and parts that only merge known ones, are not read.
 * For the others the engine compares each bucket's sum with the store's, and sends the buckets that differ.
 */
final class Feed {
    /** After so many rounds in which something else changed, one statement compares everything. */
    private static final int PARTIAL_ROUNDS = 2;

    private final TableShape shape;
    private final Store store;
    private final Map<String, Holding> holdings = new HashMap<>();
    /** A state that the holdings are known to equal. */
    private @Nullable TableState matched;

    Feed(TableShape shape, Store store) {
        this.shape = shape;
        this.store = store;
    }

    boolean matches(TableState state) {
        return matched != null && matched.isSameAs(state);
    }

    /** Brings the store to the table's rows at one moment, no earlier than the given state. Returns a state from after it. */
    TableState follow(Source source, TableState first) {
        matched = null;
        TableState state = first;
        for (int round = 0; ; round++) {
            Map<String, Holding.Version> versions = versions(state);
            inherit(versions);
            if (areAt(versions)) {
                matched = state;
                return state;
            }
            Set<String> kept = round == PARTIAL_ROUNDS
                    ? Set.of()
                    : holdings.keySet().stream()
                            .filter(unit -> isAt(unit, versions.get(unit)))
                            .collect(Collectors.toSet());
            Difference difference = new Difference(shape, store, holdings, kept).read(state.node(), source);
            difference.apply();
            TableState later = TableState.read(state.node(), source);
            if (verify(difference.parts(), kept, state, later)) {
                matched = areAt(versions(later)) ? later : null;
                return later;
            }
            state = later;
        }
    }

    private boolean isAt(String unit, Holding.@Nullable Version version) {
        return version != null && holdings.containsKey(unit) && version.equals(holdings.get(unit).version);
    }

    private boolean areAt(Map<String, Holding.Version> versions) {
        return holdings.size() == versions.size()
                && versions.keySet().stream().allMatch(unit -> isAt(unit, versions.get(unit)));
    }

    private Map<String, Holding.Version> versions(TableState state) {
        return state.parts().values().stream()
                .collect(Collectors.groupingBy(
                        part -> shape.unit().of(part.name()),
                        Collectors.collectingAndThen(Collectors.toList(), parts -> Holding.Version.of(parts, state))));
    }

    /** Hands the rows of parts that are gone to the part that covers them. */
    private void inherit(Map<String, Holding.Version> versions) {
        if (shape.unit() != TableShape.Unit.PART) {
            return;
        }
        Map<String, List<String>> gone = holdings.keySet().stream()
                .filter(part -> !versions.containsKey(part))
                .collect(Collectors.groupingBy(PartName::partitionOf));
        versions.forEach((part, version) -> {
            List<Holding> covered = gone.getOrDefault(PartName.partitionOf(part), List.of()).stream()
                    .filter(old ->
                            !holdings.containsKey(part) && PartName.parse(part).covers(PartName.parse(old)))
                    .map(holdings::remove)
                    .toList();
            if (!covered.isEmpty()) {
                Holding heir = covered.get(0);
                heir.version = onlyMerges(version, covered) ? version : null;
                for (Holding other : covered.subList(1, covered.size())) {
                    store.origins().join(heir.origin, other.origin);
                    Arrays.setAll(heir.sums, bucket -> heir.sums[bucket] + other.sums[bucket]);
                }
                holdings.put(part, heir);
            }
        });
    }

    private boolean onlyMerges(Holding.Version merged, List<Holding> covered) {
        List<TableState.Part> sources = new ArrayList<>();
        for (Holding holding : covered) {
            Holding.Version version = holding.version;
            if (version == null
                    || !version.definition().equals(merged.definition())
                    || !version.patches().isEmpty()) {
                return false;
            }
            sources.addAll(version.parts());
        }
        TableState.Part part = merged.parts().iterator().next();
        return !shape.ages()
                && merged.patches().isEmpty()
                && sources.stream().noneMatch(TableState.Part::masked)
                && part.rows()
                        == sources.stream().mapToLong(TableState.Part::rows).sum()
                && part.parsed().mutation()
                        == sources.stream()
                                .mapToLong(source -> source.parsed().mutation())
                                .max()
                                .orElseThrow()
                && sources.stream()
                        .anyMatch(source ->
                                source.parsed().first() == part.parsed().first())
                && sources.stream()
                        .anyMatch(source ->
                                source.parsed().last() == part.parsed().last());
    }

    /**
     * Notes the version of each unit that the statement saw, where the states round it leave no doubt. Returns whether
     * the units that it passed over were then still as they had been.
     */
    private boolean verify(Set<String> seenParts, Set<String> kept, TableState before, TableState after) {
        boolean oneMoment = true;
        for (Map.Entry<String, List<String>> unit : seenParts.stream()
                .collect(Collectors.groupingBy(shape.unit()::of))
                .entrySet()) {
            List<TableState.Part> parts = unit.getValue().stream()
                    .map(name -> before.parts().getOrDefault(name, after.parts().get(name)))
                    .filter(Objects::nonNull)
                    .toList();
            Holding.Version version = Holding.Version.of(parts, after);
            boolean certain =
                    parts.size() == unit.getValue().size() && version.equals(Holding.Version.of(parts, before));
            if (kept.contains(unit.getKey())) {
                oneMoment &= certain && isAt(unit.getKey(), version);
            } else {
                requireNonNull(holdings.get(unit.getKey())).version = certain ? version : null;
            }
        }
        return oneMoment;
    }
}
