package io.sluice.core.stage;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** ATTACH ignores a table's limits on parts, so a load waits until it would leave room for the next INSERT. */
final class Room {
    private Room() {}

    static void check(ClickHouse node, TableDefinition table, List<StagedPart> parts) {
        long limit = Long.parseLong(table.setting(node, "parts_to_throw_insert"));
        long exemptBytes = Long.parseLong(table.setting(node, "max_avg_part_size_for_too_many_parts"));
        Map<String, Long> added =
                parts.stream().collect(groupingBy(part -> part.content().partitionId(), Collectors.counting()));
        List<ResultRow> partitions = node.query(
                "SELECT partition_id, count(), toUInt64(avg(bytes_on_disk)) FROM system.parts WHERE active AND "
                        + table.name().matches("table") + " GROUP BY 1");
        for (ResultRow row : partitions) {
            // A load that has many parts of its own must still get its turn.
            long own = Math.min(limit / 2, added.getOrDefault(row.text(0), 0L));
            if (own > 0 && row.number(1) + own >= limit && (exemptBytes == 0 || row.number(2) <= exemptBytes)) {
                throw new HttpException(
                        HttpException.BUSY,
                        table.name() + " has too many parts in the partition " + row.text(0) + " (" + row.number(1)
                                + "), and its merges have not caught up");
            }
        }
        if (partitions.stream().mapToLong(row -> row.number(1)).sum() + parts.size()
                >= Long.parseLong(table.setting(node, "max_parts_in_total"))) {
            throw new HttpException(HttpException.BUSY, table.name() + " would have too many parts in total");
        }
    }
}
