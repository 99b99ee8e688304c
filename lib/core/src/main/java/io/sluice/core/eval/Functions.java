package io.sluice.core.eval;

import static java.util.stream.Collectors.toSet;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.Tokens;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** @param unsteady the functions, in lower case, whose value does not follow from their arguments */
public record Functions(Set<String> unsteady) {
    public static Functions of(ClickHouse node) {
        return new Functions(
                Set.copyOf(node.values("SELECT lower(name) FROM system.functions WHERE NOT deterministic")));
    }

    /** The same, with these counted as steady. */
    public Functions trusting(Predicate<String> steady) {
        return new Functions(unsteady.stream().filter(steady.negate()).collect(toSet()));
    }

    public Optional<String> unsteadyCall(Tokens expression) {
        return expression.calls().stream()
                .filter(call -> unsteady.contains(call.toLowerCase(Locale.ROOT)))
                .findFirst();
    }
}
