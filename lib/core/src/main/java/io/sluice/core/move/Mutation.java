package io.sluice.core.move;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One ALTER or DELETE in a node's list.
 *
 * @param id rises with each on its node
 * @param block the engine applies it to the partition's parts whose version is lower
 * @param second when it was made, by the node's clock
 * @param commands those that change rows, as the server prints them
 */
public record Mutation(long id, long block, long second, List<String> commands) {
    private static final Pattern CHANGES_ROWS = Pattern.compile("\\(?(DELETE|UPDATE|(CLEAR|MATERIALIZE) COLUMN) ");
    private static final Pattern DELETES = Pattern.compile("\\(?(DELETE|UPDATE _row_exists = 0) ");

    /** Oldest first. */
    public static List<Mutation> list(ClickHouse node, TableName table, String partition) {
        return Mark.fresh(node)
                .query(
                        "SELECT mutation_id, hex(command), toUnixTimestamp(create_time), block_numbers.partition_id, block_numbers.number FROM system.mutations WHERE "
                                + table.matches("table"))
                .stream()
                .collect(groupingBy(row -> row.text(0)))
                .values()
                .stream()
                .map(commands -> of(commands, partition))
                .sorted(Comparator.comparingLong(Mutation::id))
                .toList();
    }

    /** @param rows one for each command */
    private static Mutation of(List<ResultRow> rows, String partition) {
        ResultRow first = rows.get(0);
        List<String> partitions =
                List.of(first.text(3).replaceAll("[\\[\\]']", "").split(",", -1));
        long[] blocks = Json.read(first.text(4), long[].class);
        // Only a Replicated table numbers each partition's blocks apart.
        int own = Math.max(partitions.indexOf(""), partitions.indexOf(partition));
        return new Mutation(
                Long.parseLong(first.text(0).replaceAll("\\D", "")),
                own < 0 || blocks.length == 0 ? 0 : blocks[own],
                first.number(2),
                rows.stream()
                        .map(row -> decode(row.text(1)))
                        .filter(command -> CHANGES_ROWS.matcher(command).lookingAt())
                        .toList());
    }

    /** A command may hold bytes that are no UTF-8. They are in quotes, where an escape means the same. */
    private static String decode(String hex) {
        StringBuilder text = new StringBuilder();
        for (byte b : HexFormat.of().parseHex(hex)) {
            text.append(b >= 0 ? Character.toString(b) : "\\x" + HexFormat.of().toHexDigits(b));
        }
        return text.toString();
    }

    /** Whether it does nothing more when it meets a row again. */
    public boolean onlyDeletes() {
        return commands.stream().allMatch(command -> DELETES.matcher(command).lookingAt());
    }

    /** @param rows a condition that picks the table's rows to look at */
    public boolean touches(ClickHouse node, TableName table, String rows) {
        String any = commands.stream().map(Mutation::predicate).collect(joining(" OR "));
        try {
            return !any.isEmpty()
                    && !node.with("use_query_cache", 0)
                            .with("final", 0)
                            .values("SELECT 1 FROM %s WHERE %s AND (%s) LIMIT 1".formatted(table.sql(), rows, any))
                            .isEmpty();
        } catch (ClickHouseException e) {
            if (e.isTransient()) {
                throw e;
            }
            return true; // it reads what is no longer there
        }
    }

    public String text() {
        String text = String.join(", ", commands);
        return text.length() > 200 ? text.substring(0, 200) + "…" : text;
    }

    private static String predicate(String command) {
        Tokens whole = Tokens.of(command);
        Tokens bare = whole.closesLast(0) ? whole.inside(0) : whole;
        int where = bare.keyword("WHERE");
        return where < 0 ? "1" : "(" + bare.from(where + 1) + ")";
    }
}
