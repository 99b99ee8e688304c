package io.sluice.core.move;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import java.util.Map;
import java.util.TreeMap;

/** Counts where a table's rows belong. */
public final class Census {
    private Census() {}

    /**
     * By part, and then by shard.
     *
     * @param placement an expression for a row's shard
     */
    public static Map<String, Map<Integer, Long>> of(ClickHouse node, TableName table, String placement) {
        return node
                .execute(
                        "SELECT _part, %s, count() FROM %s GROUP BY 1, 2".formatted(placement, table.sql()),
                        ClickHouse::rows)
                .stream()
                .collect(groupingBy(
                        row -> row.text(0),
                        TreeMap::new,
                        toMap(row -> (int) row.number(1), row -> row.number(2), Long::sum, TreeMap::new)));
    }
}
