package io.sluice.core.eval;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What a table's expressions can name beside the columns as they are sent.
 *
 * @param aliases each ALIAS column's expression
 * @param casts the declared type of each column that is sent in another
 */
public record Scope(Map<String, String> aliases, Map<String, String> casts) implements Serializable {
    static final Scope NONE = new Scope(Map.of(), Map.of());

    public static Scope of(List<ColumnDefinition> columns) {
        return new Scope(
                columns.stream()
                        .filter(ColumnDefinition::isAlias)
                        .collect(toMap(ColumnDefinition::name, ColumnDefinition::computation)),
                columns.stream()
                        .filter(column -> !DataType.canStore(column.typeName()))
                        .collect(toMap(ColumnDefinition::name, ColumnDefinition::typeName)));
    }

    /** Every name that the expression may read, also through aliases. */
    public Set<String> names(String expression) {
        Set<String> names = new LinkedHashSet<>();
        Deque<String> open = new ArrayDeque<>(List.of(expression));
        while (!open.isEmpty()) {
            for (String name : Tokens.of(open.pop()).names()) {
                if (names.add(name) && aliases.containsKey(name)) {
                    open.push(aliases.get(name));
                }
            }
        }
        return names;
    }

    String select(List<String> expressions, List<Column> sent) {
        String with = names(String.join(", ", expressions)).stream()
                .filter(aliases::containsKey)
                .map(name -> aliases.get(name) + " AS " + Sql.identifier(name))
                .collect(joining(", "));
        String replaced = sent.stream()
                .map(Column::name)
                .filter(casts::containsKey)
                .map(name -> "CAST(%s, %s) AS %1$s"
                        .formatted(Sql.identifier(name), Sql.literal(requireNonNull(casts.get(name)))))
                .collect(joining(", "));
        return (with.isEmpty() ? "" : "WITH " + with + " ")
                + IntStream.range(0, expressions.size())
                        .mapToObj(i -> "(" + expressions.get(i) + ") AS _sluice_" + i)
                        .collect(joining(", ", "SELECT ", " FROM "))
                + (replaced.isEmpty() ? "rows" : "(SELECT * REPLACE (" + replaced + ") FROM rows)");
    }
}
