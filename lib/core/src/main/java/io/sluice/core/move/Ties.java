package io.sluice.core.move;

import static java.util.stream.Collectors.toSet;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.EngineClause;
import io.sluice.core.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The rows of a folding table whose outcome depends on which arrived last. An attached part always counts as the newest,
 * so a move must not bring such rows together.
 *
 * @param key an expression that is equal for rows that tie
 * @param value an expression that differs where their order matters; empty if it always does
 */
public record Ties(String key, String value) {
    private static final Pattern ORDER_FREE = Pattern.compile(
            "(Simple)?AggregateFunction\\((\\d+, )?(sum|count|min|max|avg|uniq|groupBit|groupUniqArray|argM|quantile|var|stddev|covar|corr|topK)");
    private static final Pattern NUMBER = Pattern.compile("U?Int|Float|Decimal");

    public static Optional<Ties> of(TableDefinition table) {
        EngineClause engine = table.clause();
        List<String> key = new ArrayList<>(sortingKey(table));
        if (!engine.folds() || engine.family().equals("VersionedCollapsingMergeTree")) {
            return Optional.empty();
        }
        if (engine.family().equals("CollapsingMergeTree")) {
            return Optional.of(new Ties(hash(key), ""));
        }
        if (engine.family().equals("ReplacingMergeTree")) {
            engine.arguments().stream().limit(1).forEach(version -> key.add(version.toString()));
        }
        Set<String> keyColumns = keyColumns(table);
        List<String> decided = table.columns().stream()
                .filter(column ->
                        column.isStored() && !keyColumns.contains(column.name()) && !isOrderFree(engine, column))
                .map(column -> Sql.identifier(column.name()))
                .toList();
        return decided.isEmpty() ? Optional.empty() : Optional.of(new Ties(hash(key), hash(decided)));
    }

    /** The columns that are themselves elements of the sorting key. */
    public static Set<String> keyColumns(TableDefinition table) {
        return Tokens.of(table.keys().sorting()).split(",").stream()
                .filter(element -> element.size() == 1)
                .map(element -> element.get(0).value())
                .collect(toSet());
    }

    /** An expression that is equal for the rows that FINAL folds together. */
    public static String foldingKey(TableDefinition table) {
        return hash(sortingKey(table));
    }

    /** The columns {@code k} and {@code v} for {@link #clashes}. */
    public String columns() {
        return "%s AS _sluice_k, %s AS _sluice_v".formatted(key, value.isEmpty() ? "0" : value);
    }

    /** @param rows a query for the {@link #columns} and {@code _sluice_side}; rows of one side keep their order */
    public boolean clashes(ClickHouse node, String rows) {
        return !node.with("use_query_cache", 0)
                .with("final", 0)
                .execute(
                        "SELECT 1 FROM (%s) GROUP BY _sluice_k HAVING min(_sluice_side) != max(_sluice_side) AND %s LIMIT 1"
                                .formatted(rows, value.isEmpty() ? "1" : "min(_sluice_v) != max(_sluice_v)"),
                        ClickHouse::rows)
                .isEmpty();
    }

    private static List<String> sortingKey(TableDefinition table) {
        return List.of(table.keys().sorting().isEmpty() ? "0" : table.keys().sorting());
    }

    private static boolean isOrderFree(EngineClause engine, ColumnDefinition column) {
        boolean sums = engine.family().equals("SummingMergeTree");
        if (ORDER_FREE.matcher(column.typeName()).lookingAt()) {
            return sums || engine.family().equals("AggregatingMergeTree");
        }
        boolean listed = engine.arguments().isEmpty()
                || engine.arguments().get(0).names().contains(column.name());
        return sums
                && ((listed && NUMBER.matcher(column.typeName()).lookingAt())
                        || column.name().matches("\\w+Map\\..+"));
    }

    private static String hash(List<String> expressions) {
        return "sipHash128(formatRow('RowBinary', " + String.join(", ", expressions) + "))";
    }
}
