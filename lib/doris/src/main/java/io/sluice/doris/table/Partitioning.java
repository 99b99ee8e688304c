package io.sluice.doris.table;

import static java.util.stream.Collectors.joining;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's partitions, as SHOW CREATE TABLE lists them.
 *
 * @param automatic whether Doris adds a partition for a row that has none
 * @param unit to which an automatic range is cut, such as {@code day}
 */
public record Partitioning(
        boolean byRange, boolean automatic, String unit, List<String> columns, List<Partition> partitions)
        implements Serializable {
    public static final String MAX_VALUE = "\0MAXVALUE";
    public static final String NULL = "\0NULL";

    private static final Pattern CLAUSE =
            Pattern.compile("\n(AUTO )?PARTITION BY (RANGE|LIST)(.*)\nDISTRIBUTED BY", Pattern.DOTALL);

    /**
     * @param values its VALUES clause; empty for the default partition of a list
     * @param keys a range's two ends, or a list's entries, each with a text for every column
     */
    public record Partition(String name, String values, List<List<String>> keys) implements Serializable {}

    public static Partitioning parse(TableName table, String definition) {
        Matcher clause = CLAUSE.matcher(definition);
        if (!clause.find()) {
            throw new SluiceException(
                    table
                            + " has no partitions, and Doris has temporary ones only for a table that does; load another table, and swap the two with ALTER TABLE ... REPLACE WITH TABLE");
        }
        Tokens tokens = Tokens.of(clause.group(3));
        Tokens key = tokens.inside(0);
        List<Tokens> parts = key.is(1, "(") ? key.inside(1).split(",") : key.split(",");
        boolean truncated = key.is(1, "(");
        boolean byRange = clause.group(2).equals("RANGE");
        return new Partitioning(
                byRange,
                clause.group(1) != null,
                truncated ? parts.get(1).get(0).value().toLowerCase(Locale.ROOT) : "",
                parts.stream()
                        .limit(truncated ? 1 : parts.size())
                        .map(part -> part.get(0).value())
                        .toList(),
                tokens.inside(key.size() + 2).split(",").stream()
                        .filter(part -> !part.isEmpty())
                        .map(part -> partition(part, byRange))
                        .toList());
    }

    private static Partition partition(Tokens tokens, boolean byRange) {
        int values = tokens.keyword("VALUES");
        // Doris does not quote the name, which may have dashes.
        String name = tokens.slice(1, values < 0 ? tokens.size() : values).list().stream()
                .map(Token::value)
                .collect(joining());
        if (values < 0) {
            return new Partition(name, "", List.of());
        }
        int open = values + (byRange ? 1 : 2);
        Tokens keys = tokens.inside(open);
        return new Partition(
                name,
                tokens.slice(values, open + keys.size() + 2).toString(),
                keys.split(",").stream()
                        .map(key -> (key.is(0, "(") ? key.inside(0) : key)
                                .split(",").stream().map(Partitioning::text).toList())
                        .toList());
    }

    private static String text(Tokens value) {
        return value.is(0, "MAXVALUE")
                ? MAX_VALUE
                : value.is(0, "NULL") ? NULL : value.get(0).value();
    }
}
