package io.sluice.offload.store;

import static java.util.stream.Collectors.joining;

import io.sluice.analysis.scan.Span;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;

/** What a store of a source would hold, from one pass of the engine over its table. */
public record Estimate(long rows, long users, long bytes) {
    /** Three bitmaps, and the origin. */
    private static final double FIXED_BYTES = 3 / 8.0 + 1;

    public static Estimate of(ClickHouse own, String ownIdentity, Source source) {
        TableShape shape = TableShape.read(own, ownIdentity, source);
        long second = Mirror.oldestWantedSecond(source.dataset());
        long perSecond = Store.ticksPerSecond(shape.columns());
        ResultRow row = own.query("SELECT count(), %s FROM %s WHERE %s"
                        .formatted(
                                shape.held().stream()
                                        .map(column ->
                                                "uniq(%s), toUInt64(ifNotFinite(ifNull(avg(byteSize(%1$s)), 0), 0))"
                                                        .formatted(column.sql()))
                                        .collect(joining(", ")),
                                (source.exchanges() ? source.dataset().table() : source.localTable()).sql(),
                                shape.where(
                                        source,
                                        new Span(
                                                second == Long.MIN_VALUE ? second : second * perSecond,
                                                Long.MAX_VALUE))))
                .get(0);
        long rows = row.number(0);
        double bytes = rows * (FIXED_BYTES + (perSecond > 1000 ? 8 : 4));
        for (int column = 0; column < shape.held().size(); column++) {
            long distinct = column == Store.TIME ? 0 : row.number(1 + 2 * column);
            bytes += DistinctValues.expectedBytes(distinct, row.number(2 + 2 * column));
            bytes += column == Store.USER
                    ? 6.0 * distinct
                    : column == Store.TIME ? 0 : rows * CodeColumn.bytesPerRow(distinct);
        }
        return new Estimate(rows, row.number(1), (long) bytes);
    }
}
