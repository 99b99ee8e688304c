package io.sluice.offload.condition;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.scan.Bits;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.sql.Tokens;
import io.sluice.core.type.Column;
import io.sluice.core.vector.Block;
import io.sluice.offload.condition.Condition.Leaf;
import io.sluice.offload.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Chooses the values that the engine sees for each leaf: a coded column's distinct values; a few thousand points of a
 * time bound; every tick, for another condition on time; and for anything else, the rows themselves.
 */
public final class ConditionCompiler {
    private static final int UNKNOWN_IDENTIFIER = 47;
    private static final int MAX_TICKS = 1 << 26;

    private enum Domain {
        CODES,
        TIME_BOUND,
        TICKS,
        ROWS
    }

    private record Group(Domain domain, int column) {}

    private final Visible visible;
    private final Store store;
    private final ConditionEvaluator evaluator;
    private final ConditionParser parser;
    private final TimeConditions times;

    public ConditionCompiler(Visible visible, ConditionEvaluator evaluator, Zones zones) {
        this.visible = visible;
        store = visible.store();
        this.evaluator = evaluator;
        parser = new ConditionParser(store.columns());
        times = new TimeConditions(store, evaluator, zones);
    }

    public List<RowFilter> compile(List<String> conditions) {
        List<Tokens> tokens = conditions.stream().map(parser::tokens).toList();
        tokens.forEach(evaluator::checkSteady);
        try {
            return compileSplit(tokens);
        } catch (ClickHouseException e) {
            // Either a condition is wrong, or it throws on a value that its other parts or the filter keep it from.
            tokens.forEach(condition -> explain(
                    store,
                    condition,
                    () -> evaluator.test(List.of(condition.toString()), Block.empty(store.columns()), 0)));
            return tokens.stream()
                    .map(condition -> overRows(parser.whole(condition)))
                    .toList();
        }
    }

    /** Gives the engine's refusal of an expression a message for its author. */
    static <T> T explain(Store store, Tokens expression, Supplier<T> evaluation) {
        try {
            return evaluation.get();
        } catch (ClickHouseException e) {
            String reason = e.getMessage().replaceFirst("(?s)[.:]? [Ii]n scope .*", "");
            String hint = store.columns().stream()
                    .map(Column::name)
                    .collect(joining(", ", "; the dataset's columns are ", ""));
            throw new SluiceException(
                    "in the expression " + expression + ": " + reason + (e.code() == UNKNOWN_IDENTIFIER ? hint : ""),
                    e);
        }
    }

    private List<RowFilter> compileSplit(List<Tokens> conditions) {
        List<Condition> trees = conditions.stream().map(parser::parse).toList();
        Map<Leaf, RowFilter> filters = new ConcurrentHashMap<>();
        Map<Group, List<Leaf>> groups = new HashMap<>();
        trees.stream()
                .flatMap(Condition::leaves)
                .distinct()
                .forEach(leaf -> known(leaf)
                        .ifPresentOrElse(
                                known -> filters.put(leaf, known),
                                () -> groups.computeIfAbsent(group(leaf), _ -> new ArrayList<>())
                                        .add(leaf)));
        Parallel.forEach(List.copyOf(groups.entrySet()), group -> {
            List<RowFilter> made = evaluate(group.getKey(), group.getValue());
            for (int i = 0; i < made.size(); i++) {
                filters.put(group.getValue().get(i), made.get(i));
                remember(group.getValue().get(i), made.get(i));
            }
        });
        // A leaf over rows may throw where its neighbours are false, so the engine gets such a condition whole.
        return IntStream.range(0, trees.size())
                .mapToObj(i -> trees.get(i).leaves().allMatch(filters::containsKey)
                        ? assemble(trees.get(i), filters)
                        : overRows(parser.whole(conditions.get(i))))
                .toList();
    }

    /** What needs no call to the engine. */
    private Optional<RowFilter> known(Leaf leaf) {
        Group group = group(leaf);
        return store.memo()
                .find(key(leaf), RowFilter.class)
                .or(() -> group.domain != Domain.CODES || leaf.columns().isEmpty()
                        ? Optional.empty()
                        : NumberComparison.test(Tokens.of(leaf.sql()), store.distinct(group.column))
                                .map(accepted -> RowFilter.Codes.of(group.column, accepted)));
    }

    /** A table of truths holds for as long as its domain does not grow. */
    private Object key(Leaf leaf) {
        Group group = group(leaf);
        return List.of(
                leaf,
                evaluator.zone(),
                group.domain == Domain.CODES
                        ? visible.key(group.column)
                        : group.domain == Domain.TICKS ? store.span() : 0);
    }

    private void remember(Leaf leaf, RowFilter filter) {
        if (ConditionEvaluator.isLasting(leaf.sql())) {
            long truths = filter instanceof RowFilter.Codes codes
                    ? codes.accepted().length
                    : filter instanceof RowFilter.Ticks ticks ? ticks.accepted().length : 0;
            store.memo().put(key(leaf), filter, truths + leaf.sql().length());
        }
    }

    private Group group(Leaf leaf) {
        int column = leaf.columns().stream().findFirst().orElse(Store.EVENT);
        if (leaf.columns().size() > 1 || column == Store.USER) {
            return new Group(Domain.ROWS, 0);
        }
        if (column != Store.TIME) {
            return new Group(Domain.CODES, column);
        }
        boolean fewTicks =
                Long.compareUnsigned(store.span().until() - store.span().since(), Math.min(store.rows(), MAX_TICKS))
                        <= 0;
        return new Group(leaf.timeBound() ? Domain.TIME_BOUND : fewTicks ? Domain.TICKS : Domain.ROWS, 0);
    }

    private List<RowFilter> evaluate(Group group, List<Leaf> leaves) {
        List<String> sql = leaves.stream().map(Leaf::sql).toList();
        return switch (group.domain()) {
            case CODES -> {
                int[] codes = visible.codes(group.column);
                yield evaluator.test(sql, visible.values(group.column, codes), codes.length).stream()
                        .map(truths -> accepting(group.column, codes, truths))
                        .toList();
            }
            case TIME_BOUND -> times.bounds(sql);
            case TICKS -> times.byTick(sql);
            case ROWS -> {
                evaluator.test(sql, Block.empty(store.columns()), 0); // wrong is wrong even where no row is left
                yield List.of();
            }
        };
    }

    private RowFilter accepting(int column, int[] codes, byte[] truths) {
        byte[] accepted = new byte[store.distinct(column).rows()];
        for (int i = 0; i < codes.length; i++) {
            accepted[codes[i]] = truths[i];
        }
        return RowFilter.Codes.of(column, accepted);
    }

    private static RowFilter assemble(Condition condition, Map<Leaf, RowFilter> filters) {
        return switch (condition) {
            case Leaf leaf -> requireNonNull(filters.get(leaf));
            case Condition.All(var parts) ->
                RowFilter.allOf(
                        parts.stream().map(part -> assemble(part, filters)).toList());
            case Condition.Any(var parts) ->
                new RowFilter.Any(
                        parts.stream().map(part -> assemble(part, filters)).toList());
        };
    }

    private RowFilter overRows(Leaf leaf) {
        return (segment, candidates) -> {
            int[] rows = Bits.rows(candidates);
            long[] selected = new long[candidates.length];
            if (rows.length > 0) {
                byte[] truths = evaluator
                        .test(List.of(leaf.sql()), store.materialize(segment, leaf.columns(), rows), rows.length)
                        .get(0);
                for (int i = 0; i < rows.length; i++) {
                    selected[rows[i] >>> 6] |= (long) truths[i] << rows[i];
                }
            }
            return selected;
        };
    }
}
