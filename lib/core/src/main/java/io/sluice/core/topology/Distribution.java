package io.sluice.core.topology;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The arguments of a Distributed table.
 *
 * @param local has an empty database if that is left to each replica
 * @param key an expression, or empty
 */
public record Distribution(TableName name, String cluster, TableName local, String key) {
    private static final Pattern MACRO = Pattern.compile("\\{(\\w+)}");

    /** All that the user may see on this node. */
    public static List<Distribution> all(ClickHouse node) {
        return node
                .query(
                        "SELECT database, name, engine_full FROM system.tables WHERE engine = 'Distributed' ORDER BY 1, 2")
                .stream()
                .map(row -> of(node, new TableName(row.text(0), row.text(1)), row.text(2)))
                .toList();
    }

    static Distribution of(ClickHouse node, TableName name, String engineClause) {
        List<Tokens> arguments = Tokens.of(engineClause).inside(1).split(",");
        return new Distribution(
                name,
                MACRO.matcher(arguments.get(0).get(0).value())
                        .replaceAll(macro -> Matcher.quoteReplacement(
                                node.value("SELECT getMacro(" + Sql.literal(macro.group(1)) + ")"))),
                new TableName(
                        arguments.get(1).get(0).value(), arguments.get(2).get(0).value()),
                arguments.size() > 3 ? arguments.get(3).toString() : "");
    }
}
