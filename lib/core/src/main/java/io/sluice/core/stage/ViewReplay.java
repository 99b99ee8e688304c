package io.sluice.core.stage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.eval.Scope;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.Flow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Runs a load's rows through copies of the table's materialized views, from a Null table into scratch targets. The
 * engine then matches columns, fills defaults and cascades just as it does for an INSERT.
 *
 * @param stages for each of the flow's tables, its stand-in
 */
record ViewReplay(Scratch scratch, String attempt, Flow flow, List<TableName> stages) {
    void run() {
        ClickHouse node = scratch.node();
        String prefix = attempt + "view";
        List<ColumnDefinition> read = columnsRead();
        TableName source = scratch.name(prefix + "source");
        node.execute("CREATE TABLE %s (%s) ENGINE = Null"
                .formatted(
                        source.sql(),
                        read.stream()
                                .map(column -> Sql.identifier(column.name()) + " " + column.typeName()
                                        + (column.isAlias() ? " ALIAS " + column.defaultExpression() : ""))
                                .collect(joining(", "))));
        Map<TableName, TableName> standIns = new HashMap<>();
        IntStream.range(0, stages.size())
                .forEach(i -> standIns.put(flow.tables().get(i).name(), i == 0 ? source : stages.get(i)));
        for (Flow.View view : flow.views()) {
            TableName copy = scratch.name(prefix + standIns.size());
            node.execute("CREATE MATERIALIZED VIEW %s TO %s AS %s"
                    .formatted(
                            copy.sql(),
                            stages.get(view.target()).sql(),
                            redirect(view, requireNonNull(standIns.get(view.reads())))));
            standIns.put(view.name(), copy);
        }
        // One thread keeps the order of the input, which decides between equal rows in a Replacing target.
        node.with("max_threads", 1)
                .execute("INSERT INTO %s SELECT %s FROM %s"
                        .formatted(
                                source.sql(),
                                read.stream()
                                        .filter(column -> !column.isAlias())
                                        .map(column -> Sql.identifier(column.name()))
                                        .collect(joining(", ")),
                                stages.get(0).sql()));
        scratch.dropAll(prefix);
    }

    /** Only the columns that the views name, unless they may read others. */
    private List<ColumnDefinition> columnsRead() {
        List<ColumnDefinition> all = flow.table().columns().stream()
                .filter(column -> column.isStored() || column.isAlias())
                .toList();
        String sql = flow.views().stream()
                .filter(view -> view.reads().equals(flow.table().name()))
                .map(Flow.View::select)
                .collect(joining(" "));
        Set<String> names = Scope.of(all).names(sql);
        List<ColumnDefinition> named = all.stream()
                .filter(column -> names.contains(column.name())
                        || column.carrier()
                                .nestedGroup()
                                .filter(names::contains)
                                .isPresent())
                .toList();
        boolean open = Tokens.of(sql).list().stream().anyMatch(token -> token.is("*") || token.is("COLUMNS"));
        return open || named.stream().noneMatch(ColumnDefinition::isStored) ? all : named;
    }

    /** The server has written each table's database out. The old name stays as an alias, for the columns that use it. */
    private static String redirect(Flow.View view, TableName replacement) {
        Tokens tokens = Tokens.of(view.select());
        List<Token> rewritten = new ArrayList<>();
        boolean found = false;
        for (int i = 0; i < tokens.size(); i++) {
            if (!tokens.is(i + 1, ".")
                    || !view.reads()
                            .equals(new TableName(
                                    tokens.get(i).value(), tokens.get(i + 2).value()))) {
                rewritten.add(tokens.get(i));
                continue;
            }
            String table = tokens.get(i + 2).source();
            boolean qualifiesColumn = tokens.is(i + 3, ".");
            boolean aliased = tokens.is(i + 3, "AS") || !(tokens.is(i - 1, "FROM") || tokens.is(i - 1, "JOIN"));
            rewritten.addAll(
                    Tokens.of(" " + (qualifiesColumn ? table : replacement.sql() + (aliased ? "" : " AS " + table)))
                            .list());
            found |= !qualifiesColumn;
            i += 2;
        }
        if (!found) {
            throw new SluiceException("cannot tell where the materialized view " + view.name() + " reads its table");
        }
        return new Tokens(rewritten).toString();
    }
}
