package io.sluice.offload.store;

import static java.util.stream.Collectors.joining;

import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.scan.Span;
import io.sluice.bridge.DatasetColumn;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.PartName;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.Column;
import java.util.List;

/**
 * How a source's table is read.
 *
 * @param present a condition that leaves out the rows without a user or a time
 * @param ages whether a merge can change or drop rows by a TTL
 */
record TableShape(List<DatasetColumn> held, String time, String present, Unit unit, boolean ages) {

    /** What can be read, and replaced, without looking at the rest of the table. */
    enum Unit {
        PART("_part"),
        /** Under FINAL, where equal keys are always in one partition. */
        PARTITION("_partition_id"),
        /** Under FINAL. */
        TABLE("'all'");

        final String sql;

        Unit(String sql) {
            this.sql = sql;
        }

        String of(String part) {
            return this == PART ? part : this == PARTITION ? PartName.partitionOf(part) : "all";
        }
    }

    static TableShape read(ClickHouse own, String ownIdentity, Source source) {
        TableDefinition table = TableDefinition.read(own, source.localTable());
        if (!table.nodeIdentity().equals(ownIdentity)) {
            throw new SluiceException("this sidecar belongs to the node " + table.nodeIdentity() + ", not to "
                    + ownIdentity + "; check that node's macro sluice_offload_url");
        }
        if (!table.clause().isMergeTree()) {
            throw new SluiceException(table.name() + " has the engine " + table.engine()
                    + ", and a dataset needs one of the MergeTree family");
        }
        List<DatasetColumn> held = DatasetColumn.of(own, table, source.dataset());
        String time = DatasetColumn.expression(table, source.dataset().timeColumn());
        String present = DatasetColumn.expression(table, source.dataset().userColumn()) + " IS NOT NULL AND " + time
                + " IS NOT NULL";
        return new TableShape(
                held,
                time,
                present,
                !table.clause().folds() ? Unit.PART : keyFixesPartition(table) ? Unit.PARTITION : Unit.TABLE,
                table.hasTtl());
    }

    List<Column> columns() {
        return held.stream().map(DatasetColumn::column).toList();
    }

    String select() {
        return held.stream().map(DatasetColumn::sql).collect(joining(", "));
    }

    String from(TableName table) {
        return table.sql() + (unit == Unit.PART ? "" : " FINAL");
    }

    String userHash() {
        return "cityHash64(" + held.get(Store.USER).sql() + ")";
    }

    String rowHash() {
        return held.stream()
                .map(column -> (column.column().type().isNullable() ? "ifNull(cityHash64(%s), 1)" : "%s")
                        .formatted(column.sql()))
                .collect(joining(", ", "cityHash64(", ")"));
    }

    /** The source's rows in the whole seconds that the range touches. */
    String where(Source source, Span range) {
        long perSecond = Store.ticksPerSecond(columns());
        long since = Math.floorDiv(range.since(), perSecond);
        long last = Math.floorDiv(range.until(), perSecond);
        return present + " AND " + source.owned()
                + (range.since() > Long.MIN_VALUE && since > Calendar.SECONDS.since()
                        ? " AND %s >= toDateTime64(%d, 0)".formatted(time, Math.min(since, Calendar.SECONDS.until()))
                        : "")
                + (range.until() < Long.MAX_VALUE && last < Calendar.SECONDS.until()
                        ? " AND %s < toDateTime64(%d, 0)".formatted(time, last + 1)
                        : "");
    }

    /** A limit in the account's profile must fail a read, and not cut it short. */
    static ClickHouse reading(ClickHouse node) {
        return node.with("result_overflow_mode", "throw")
                .with("read_overflow_mode", "throw")
                .with("timeout_overflow_mode", "throw")
                .with("set_overflow_mode", "throw")
                .with("sort_overflow_mode", "throw")
                .with("skip_unavailable_shards", 0)
                .with("use_query_cache", 0);
    }

    private static boolean keyFixesPartition(TableDefinition table) {
        List<String> sorted = Tokens.of(table.keys().sorting()).tupleElements().stream()
                .map(Tokens::toString)
                .toList();
        return Tokens.of(table.keys().partition()).tupleElements().stream()
                .allMatch(element -> sorted.contains(element.toString())
                        || element.names().stream()
                                .filter(name -> table.column(name).isPresent())
                                .allMatch(sorted::contains));
    }
}
