package io.sluice.core.load;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.sluice.core.SluiceException;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.plan.RowRules;
import io.sluice.core.sql.Sql;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.type.Column;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.StringVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the input's rows into stored ones: the server computes what was left out, and checks the constraints. */
final class Completion {
    private final LoadPlan plan;
    private final RowRules rules;
    private final Evaluator evaluator;

    /** @param rows those that need it; null for all */
    private record Computed(
            Column column,
            String expression,
            Set<String> reads,
            @Nullable BitSet rows) {}

    Completion(LoadPlan plan, Evaluator evaluator) {
        this.plan = plan;
        this.rules = plan.rules();
        this.evaluator = evaluator;
    }

    /** The stored columns. Those that the input gave in full share its vectors. */
    Block complete(ColumnInputs inputs) {
        int rows = inputs.block().rows();
        Block known = inputs.block();
        List<Computed> open = new ArrayList<>(rules.columns().stream()
                .flatMap(column -> computation(column, inputs).stream())
                .toList());
        while (!open.isEmpty()) {
            List<Computed> ready = open.stream()
                    .filter(next -> open.stream()
                            .noneMatch(other -> !other.equals(next)
                                    && next.reads().contains(other.column().name())))
                    .toList();
            // The engine allows no cycle, so what looks like one is a lambda's parameter.
            ready = ready.isEmpty() ? List.of(open.get(0)) : ready;
            Block values =
                    evaluator.evaluate(ready.stream().map(Computed::expression).toList(), known, rows);
            for (int i = 0; i < ready.size(); i++) {
                known = known.with(
                        ready.get(i).column(),
                        merge(ready.get(i), known, values.vectors().get(i)));
            }
            open.removeAll(ready);
        }
        Block stored = stored(known);
        checkNested(stored);
        checkConstraints(known, rows);
        return stored;
    }

    Block empty(ColumnInputs inputs) {
        return stored(inputs.block());
    }

    private Block stored(Block known) {
        List<Column> columns = plan.layout().columns();
        return new Block(
                columns,
                columns.stream()
                        .map(column -> known.indexOf(column.name()) < 0
                                ? ColumnVector.of(column.type())
                                : known.vector(column.name()))
                        .toList());
    }

    private Optional<Computed> computation(ColumnDefinition definition, ColumnInputs inputs) {
        Column column = definition.carrier();
        BitSet rows = definition.isInsertable() ? inputs.omitted(column.name()) : null;
        if (definition.isAlias() || (rows != null && rows.isEmpty())) {
            return Optional.empty();
        }
        String cast = "CAST(%s, " + Sql.literal(column.type().name()).replace("%", "%%") + ")";
        if (!definition.defaultKind().isEmpty()) {
            return Optional.of(new Computed(
                    column,
                    cast.formatted(definition.computation()),
                    rules.scope().names(definition.defaultExpression()),
                    rows));
        }
        // A Nested column that is left out is as long as its siblings.
        List<ColumnDefinition> siblings = rules.columns().stream()
                .filter(other -> other.isStored()
                        && !other.equals(definition)
                        && other.carrier().nestedGroup().equals(column.nestedGroup()))
                .toList();
        if (!plan.checksNested() || column.nestedGroup().isEmpty() || siblings.isEmpty()) {
            return Optional.empty();
        }
        String length = siblings.stream()
                .map(other -> "length(" + Sql.identifier(other.name()) + ")")
                .collect(joining(", ", "greatest(0, ", ")"));
        return Optional.of(new Computed(
                column,
                cast.formatted("arrayResize(" + Sql.identifier(column.name()) + ", " + length + ")"),
                siblings.stream()
                        .filter(other -> !other.defaultKind().isEmpty())
                        .map(ColumnDefinition::name)
                        .collect(toSet()),
                rows));
    }

    private static ColumnVector merge(Computed computed, Block known, ColumnVector values) {
        BitSet rows = computed.rows();
        if (rows == null || rows.cardinality() == values.size()) {
            return values;
        }
        ColumnVector given = known.vector(computed.column().name());
        ColumnVector merged = ColumnVector.of(computed.column().type());
        for (int row = 0, count = values.size(); row < count; row++) {
            merged.addFrom(rows.get(row) ? values : given, row);
        }
        return merged;
    }

    private void checkNested(Block stored) {
        Map<String, Column> first = new HashMap<>();
        for (Column column : plan.checksNested() ? stored.columns() : List.<Column>of()) {
            column.nestedGroup().map(group -> first.putIfAbsent(group, column)).ifPresent(other -> {
                ListVector own = (ListVector) stored.vector(column.name());
                ListVector theirs = (ListVector) stored.vector(other.name());
                int row = Arrays.mismatch(own.offsets(), 1, own.size() + 1, theirs.offsets(), 1, own.size() + 1);
                if (row >= 0) {
                    throw new SluiceException(
                            "the Nested columns %s and %s must have one length, but a row has %d and %d elements"
                                    .formatted(other.name(), column.name(), theirs.length(row), own.length(row)));
                }
            });
        }
    }

    private void checkConstraints(Block known, int rows) {
        if (rules.checks().isEmpty()) {
            return;
        }
        Block truths = evaluator.evaluate(
                rules.checks().stream()
                        .map(check -> "toUInt8(ifNull((" + check.condition() + ") = 1, 0))")
                        .toList(),
                known,
                rows);
        for (int i = 0; i < rules.checks().size(); i++) {
            byte[] holds = truths.fixed(i).data().array();
            for (int row = 0; row < rows; row++) {
                if (holds[row] == 0) {
                    throw violation(rules.checks().get(i), known, row);
                }
            }
        }
    }

    private SluiceException violation(RowRules.Check check, Block known, int row) {
        Block values = known.select(rules.scope().names(check.condition())).gather(new int[] {row}, 0, 1);
        String shown = values.columns().stream()
                .map(column -> Sql.literal(", " + column.name() + " = ") + " || ifNull(left(toString("
                        + Sql.identifier(column.name()) + "), 100), 'NULL')")
                .collect(joining(" || ", "CAST('' || ", values.columns().isEmpty() ? "'' AS String)" : " AS String)"));
        return new SluiceException("a row breaks " + check.name() + " (" + check.condition() + ")"
                + ((StringVector) evaluator.evaluate(List.of(shown), values, 1).scalar(0)).getString(0));
    }
}
