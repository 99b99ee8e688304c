package io.sluice.rebalance.run;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.core.move.Mark;
import io.sluice.core.move.Mutation;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Compares two nodes' mutations. A statement for all shards reaches them one after another, and rows that changed shards in
 * between would get it never, or twice.
 */
final class Skew {
    private record Pair(Mutation source, Mutation target, long apartSeconds) {}

    private Skew() {}

    /** The mutations that only one of the two has had, and that would then do harm if they were on their way to the other. */
    static List<Mutation> unmatched(Mark source, Mark target, long skewSeconds) {
        Set<Mutation> sources = new LinkedHashSet<>(source.mutations());
        Set<Mutation> targets = new LinkedHashSet<>(target.mutations());
        Map<List<String>, List<Mutation>> alike = targets.stream().collect(groupingBy(Mutation::commands));
        source.mutations().stream()
                .flatMap(own -> alike.getOrDefault(own.commands(), List.of()).stream()
                        .map(other -> new Pair(own, other, Math.abs(age(own, source) - age(other, target)))))
                .filter(pair -> pair.apartSeconds <= skewSeconds)
                .sorted(Comparator.comparingLong(Pair::apartSeconds))
                .forEach(pair -> {
                    if (sources.contains(pair.source) && targets.remove(pair.target)) {
                        sources.remove(pair.source);
                    }
                });
        return Stream.concat(
                        sources.stream()
                                .filter(own -> !own.onlyDeletes() && isOpen(age(own, source), target, skewSeconds)),
                        targets.stream()
                                .filter(own ->
                                        !own.commands().isEmpty() && isOpen(age(own, target), source, skewSeconds)))
                .toList();
    }

    /** Whether the other node may yet get a mutation of this age, rather than have had and forgotten it. */
    private static boolean isOpen(long age, Mark other, long skewSeconds) {
        return age < skewSeconds
                && !(other.trimmed() && age >= age(other.mutations().getFirst(), other));
    }

    /** By the node's own clock, so that clocks need not agree. */
    private static long age(Mutation mutation, Mark mark) {
        return mark.second() - mutation.second();
    }
}
