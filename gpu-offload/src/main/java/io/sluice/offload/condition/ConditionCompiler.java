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
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Chooses the values that the engine sees for each leaf: a coded column's distinct values; a few thousand points of a
 * time bound; every second, for another condition on time; and for anything else, the rows themselves.
 */
public final class ConditionCompiler {
    private static final int UNKNOWN_IDENTIFIER = 47;
    private static final int MAX_SECONDS = 1 << 26;

    private enum Domain {
        CODES,
        TIME_BOUND,
        SECONDS,
        ROWS
    }

    private record Group(Domain domain, int column) {}

    private final Store store;
    private final ConditionEvaluator evaluator;
    private final ConditionParser parser;

    public ConditionCompiler(Store store, ConditionEvaluator evaluator) {
        this.store = store;
        this.evaluator = evaluator;
        this.parser = new ConditionParser(store.columns());
    }

    public List<RowFilter> compile(List<String> conditions) {
        List<Tokens> tokens = conditions.stream().map(ConditionParser::tokens).toList();
        tokens.forEach(evaluator::checkSteady);
        try {
            return compileSplit(tokens);
        } catch (ClickHouseException e) {
            // Either a condition is wrong, or it throws on a value that its other parts or the filter keep it from.
            tokens.forEach(this::checkValid);
            return tokens.stream()
                    .map(condition -> overRows(parser.whole(condition)))
                    .toList();
        }
    }

    private List<RowFilter> compileSplit(List<Tokens> conditions) {
        List<Condition> trees = conditions.stream().map(parser::parse).toList();
        Map<Group, List<Leaf>> groups =
                trees.stream().flatMap(Condition::leaves).distinct().collect(Collectors.groupingBy(this::group));
        Map<Leaf, RowFilter> filters = new ConcurrentHashMap<>();
        Parallel.forEach(List.copyOf(groups.entrySet()), group -> {
            List<RowFilter> made = evaluate(group.getKey(), group.getValue());
            for (int i = 0; i < made.size(); i++) {
                filters.put(group.getValue().get(i), made.get(i));
            }
        });
        // A leaf over rows may throw where its neighbours are false, so the engine gets such a condition whole.
        return IntStream.range(0, trees.size())
                .mapToObj(i ->
                        trees.get(i).leaves().anyMatch(leaf -> group(leaf).domain() == Domain.ROWS)
                                ? overRows(parser.whole(conditions.get(i)))
                                : assemble(trees.get(i), filters))
                .toList();
    }

    private Group group(Leaf leaf) {
        int column = leaf.columns().stream().findFirst().orElse(Store.EVENT);
        if (leaf.columns().size() > 1 || column == Store.USER) {
            return new Group(Domain.ROWS, 0);
        }
        if (column != Store.TIME) {
            return new Group(Domain.CODES, column);
        }
        boolean fewSeconds = store.lastSecond() - store.firstSecond() < Math.min(store.rows(), MAX_SECONDS);
        return new Group(leaf.timeBound() ? Domain.TIME_BOUND : fewSeconds ? Domain.SECONDS : Domain.ROWS, 0);
    }

    private List<RowFilter> evaluate(Group group, List<Leaf> leaves) {
        List<String> sql = leaves.stream().map(Leaf::sql).toList();
        return switch (group.domain()) {
            case CODES -> {
                Block values = store.distinct(group.column());
                yield evaluator.test(sql, values, values.rows()).stream()
                        .map(accepted ->
                                (RowFilter) RowFilter.Codes.of(group.column(), Arrays.copyOf(accepted, values.rows())))
                        .toList();
            }
            case TIME_BOUND -> new TimeConditions(store, evaluator).bounds(sql);
            case SECONDS -> new TimeConditions(store, evaluator).bySecond(sql);
            case ROWS -> {
                evaluator.test(sql, Block.empty(store.columns()), 0); // wrong is wrong even where no row is left
                yield List.of();
            }
        };
    }

    private static RowFilter assemble(Condition condition, Map<Leaf, RowFilter> filters) {
        if (condition instanceof Leaf leaf) {
            return requireNonNull(filters.get(leaf));
        }
        if (condition instanceof Condition.All all) {
            return new RowFilter.All(
                    all.parts().stream().map(part -> assemble(part, filters)).toList());
        }
        return new RowFilter.Any(((Condition.Any) condition)
                .parts().stream().map(part -> assemble(part, filters)).toList());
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

    private void checkValid(Tokens condition) {
        try {
            evaluator.test(List.of(condition.toString()), Block.empty(store.columns()), 0);
        } catch (ClickHouseException e) {
            String reason = e.getMessage().replaceFirst("(?s)[.:]? [Ii]n scope .*", "");
            String hint = store.columns().stream()
                    .map(Column::name)
                    .collect(joining(", ", "; the dataset's columns are ", ""));
            throw new SluiceException(
                    "in the condition " + condition + ": " + reason + (e.code() == UNKNOWN_IDENTIFIER ? hint : ""), e);
        }
    }
}
