package io.sluice.offload.condition;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A condition with NOT pushed down to its leaves. That keeps SQL's null logic, and leaves only "is it true" to ask. */
sealed interface Condition {
    record All(List<Condition> parts) implements Condition {}

    record Any(List<Condition> parts) implements Condition {}

    /**
     * @param columns the positions of the dataset's columns that it names
     * @param timeBound whether it compares the time with a constant, and so changes its truth at most once over time
     */
    record Leaf(String sql, Set<Integer> columns, boolean timeBound) implements Condition {}

    default Stream<Leaf> leaves() {
        return switch (this) {
            case Leaf leaf -> Stream.of(leaf);
            case All(var parts) -> parts.stream().flatMap(Condition::leaves);
            case Any(var parts) -> parts.stream().flatMap(Condition::leaves);
        };
    }
}
