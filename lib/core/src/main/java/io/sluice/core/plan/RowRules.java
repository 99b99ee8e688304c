package io.sluice.core.plan;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.eval.Scope;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What an INSERT does to a row before it is stored.
 *
 * @param columns as an INSERT into the named table sees them
 */
public record RowRules(List<ColumnDefinition> columns, List<Check> checks, Scope scope) implements Serializable {
    /** @param name as an error shows it */
    public record Check(String name, String condition) implements Serializable {}

    /** @param front the table that the user named, which is the local one or a Distributed table over it */
    static RowRules of(ClickHouse node, TableDefinition front, TableDefinition local) {
        List<ColumnDefinition> columns = new ArrayList<>(local.columns().stream()
                .map(column -> seenThrough(front, column))
                .toList());
        for (ColumnDefinition extra : front.columns()) {
            if (local.column(extra.name()).isEmpty()) {
                if (extra.isStored() && extra.isInsertable()) {
                    throw new SluiceException(
                            front.name() + " has the column " + extra.name() + ", which " + local.name() + " lacks");
                }
                // It never reaches a shard, but the sharding key or a default may read it.
                columns.add(
                        extra.isStored()
                                ? new ColumnDefinition(
                                        extra.name(), extra.typeName(), "ALIAS", extra.defaultExpression(), "", false)
                                : extra);
            }
        }
        List<Check> checks = Stream.of(constraints(front), constraints(local), engineChecks(node, local))
                .flatMap(List::stream)
                .distinct()
                .toList();
        return new RowRules(List.copyOf(columns), checks, Scope.of(columns));
    }

    /** The columns that the input may have. */
    public List<Column> inputs() {
        return columns.stream()
                .filter(ColumnDefinition::isInsertable)
                .map(ColumnDefinition::carrier)
                .toList();
    }

    public List<Column> stored() {
        return columns.stream()
                .filter(ColumnDefinition::isStored)
                .map(ColumnDefinition::carrier)
                .toList();
    }

    /** A Distributed table fills in the columns that it has itself, and the shard only the others. */
    private static ColumnDefinition seenThrough(TableDefinition front, ColumnDefinition local) {
        ColumnDefinition outer = front.column(local.name()).orElse(local);
        if (!outer.isInsertable() || !local.isInsertable()) {
            return local;
        }
        if (!outer.typeName().equals(local.typeName())
                && !outer.carrier()
                        .type()
                        .unwrapped()
                        .equals(local.carrier().type().unwrapped())) {
            throw new SluiceException("column %s is a %s in %s, but a %s on its shards"
                    .formatted(local.name(), outer.typeName(), front.name(), local.typeName()));
        }
        return outer.isStored() == local.isStored()
                ? new ColumnDefinition(
                        local.name(),
                        local.typeName(),
                        outer.defaultKind(),
                        outer.defaultExpression(),
                        local.codec(),
                        local.inPartitionKey())
                : local;
    }

    private static List<Check> constraints(TableDefinition table) {
        return table.elements("CONSTRAINT").stream()
                .filter(constraint -> constraint.is(1, "CHECK"))
                .map(constraint -> new Check(
                        "the constraint " + constraint.get(0).value(),
                        constraint.from(2).toString()))
                .toList();
    }

    /** What the engine refuses while it folds an inserted block, and would otherwise trip over in every merge. */
    private static List<Check> engineChecks(ClickHouse node, TableDefinition table) {
        String family = table.clause().family();
        List<Tokens> arguments = table.clause().arguments();
        if (family.equals("CollapsingMergeTree")
                || (family.equals("VersionedCollapsingMergeTree")
                        && table.isOn(node, "add_implicit_sign_column_constraint_for_collapsing_engine"))) {
            return List.of(new Check("the rule that a sign is 1 or -1", arguments.get(0) + " IN (1, -1)"));
        }
        return family.equals("ReplacingMergeTree") && arguments.size() == 2
                ? List.of(new Check("the rule that a deletion mark is 0 or 1", arguments.get(1) + " <= 1"))
                : List.of();
    }
}
