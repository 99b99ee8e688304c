package io.sluice.offload.condition;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.scan.Totals;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.sql.Tokens;
import io.sluice.core.type.Column;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.StringVector;
import io.sluice.offload.store.Store;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * An expression over one coded column, whose value is wanted and not only its truth.
 *
 * @param filter picks the rows that matter, in case the expression throws on another's value
 */
public record ColumnExpression(
        Visible visible, ConditionEvaluator evaluator, RowFilter filter, Tokens tokens, int column) {
    /** The results for some codes, in order. */
    private record Results(int[] codes, Block values, boolean complete) {}

    /** The label of each group, and the group of each code. */
    public record Labels(int[] groups, List<String> texts) {}

    /**
     * @param ofCode NaN for NULL
     * @param perUnit a Decimal is counted in its last digit, so that its sums are exact
     */
    public record Numbers(double[] ofCode, double perUnit) {}

    public static ColumnExpression of(Visible visible, ConditionEvaluator evaluator, RowFilter filter, String sql) {
        Store store = visible.store();
        ConditionParser parser = new ConditionParser(store.columns());
        Tokens tokens = parser.tokens(sql);
        evaluator.checkSteady(tokens);
        Set<Integer> read = parser.whole(tokens).columns();
        if (read.size() != 1 || read.iterator().next() < Store.EVENT) {
            throw new SluiceException(sql + " must read exactly one of the columns "
                    + store.columns().stream()
                            .skip(Store.EVENT)
                            .map(Column::name)
                            .collect(joining(", ")));
        }
        return new ColumnExpression(
                visible, evaluator, filter, tokens, read.iterator().next());
    }

    public Labels labels() {
        return remembered(Labels.class, List.of("CAST(toString(" + tokens + "), 'Nullable(String)')"), results -> {
            int[] groups = new int[codes()];
            Map<String, Integer> numbers = new LinkedHashMap<>();
            for (int i = 0; i < results.codes.length; i++) {
                NullableVector labels = (NullableVector) results.values.scalar(0);
                StringVector bytes = (StringVector) labels.values();
                String label = labels.isNull(i)
                        ? Totals.Key.NULL
                        : new String(bytes.data().array(), bytes.start(i), bytes.end(i) - bytes.start(i), ISO_8859_1);
                groups[results.codes[i]] = numbers.computeIfAbsent(label, _ -> numbers.size());
            }
            return new Labels(groups, List.copyOf(numbers.keySet()));
        });
    }

    /** Where only equality matters. A bare column's codes serve as they are. */
    public Labels groups() {
        return tokens.size() > 1
                ? labels()
                : new Labels(IntStream.range(0, codes()).toArray(), Collections.nCopies(codes(), ""));
    }

    public Numbers numbers() {
        List<String> expressions = List.of(
                "ifNull(toFloat64(plus(" + tokens + ", 0)), nan)",
                "toUInt8OrZero(extract(toTypeName(" + tokens + "), 'Decimal.\\\\d+, (\\\\d+)'))");
        return remembered(Numbers.class, expressions, results -> {
            double[] numbers = new double[codes()];
            double perUnit = results.codes.length == 0
                    ? 1
                    : Math.pow(10, (double) results.values.fixed(1).getBits(0));
            for (int i = 0; i < results.codes.length; i++) {
                double number = Double.longBitsToDouble(results.values.fixed(0).getBits(i));
                numbers[results.codes[i]] = perUnit == 1 ? number : Math.rint(number * perUnit);
            }
            return new Numbers(numbers, perUnit);
        });
    }

    private int codes() {
        return visible.store().distinct(column).rows();
    }

    private <T> T remembered(Class<T> type, List<String> expressions, Function<Results, T> decode) {
        Store store = visible.store();
        Object key = List.of(expressions, evaluator.zone(), visible.key(column));
        return store.memo().find(key, type).orElseGet(() -> {
            Results results = ConditionCompiler.explain(store, tokens, () -> evaluate(expressions));
            T value = decode.apply(results);
            if (results.complete && ConditionEvaluator.isLasting(tokens.toString())) {
                store.memo().put(key, value, results.values.usedBytes() + 48L * codes());
            }
            return value;
        });
    }

    private Results evaluate(List<String> expressions) {
        try {
            return evaluate(expressions, visible.codes(column), true);
        } catch (ClickHouseException e) {
            return evaluate(expressions, visible.codesUnder(filter, column), false);
        }
    }

    private Results evaluate(List<String> expressions, int[] codes, boolean complete) {
        return new Results(
                codes, evaluator.evaluate(expressions, visible.values(column, codes), codes.length), complete);
    }
}
