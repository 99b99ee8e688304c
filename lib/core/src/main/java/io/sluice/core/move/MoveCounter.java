package io.sluice.core.move;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.durable.DurableFiles;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.util.List;

/**
 * Tells a node's readers of cut-overs, as the comments of two views in the database {@code sluice}. That name is fixed, so
 * that no sidecar can look in the wrong place.
 */
public record MoveCounter(ClickHouse node, TableName table) {
    public static final String DATABASE = "sluice";

    /**
     * @param token differs for each cut-over; empty before the first
     * @param open whether a part may be missing from every shard
     */
    public record Reading(String token, boolean open) {}

    public void create() {
        node.execute("CREATE DATABASE IF NOT EXISTS " + DATABASE);
        for (TableName view : List.of(moves(), placed(table))) {
            node.execute("CREATE VIEW IF NOT EXISTS " + view.sql() + " AS SELECT 1");
        }
    }

    public void set(Reading reading) {
        comment(moves(), reading);
    }

    /** Says that every row is on its key's shard again. */
    public void setPlaced(String run) {
        comment(placed(table), run);
    }

    /** Without this grant the views would seem not to exist. */
    public void checkReadable() {
        node.require("SHOW TABLES ON " + DATABASE + ".*");
    }

    public Reading read() {
        return node.values(commentOf(moves())).stream()
                .findFirst()
                .map(text -> DurableFiles.decode(text, moves(), Reading.class))
                .orElse(new Reading("", false));
    }

    /** A query whose result changes with each {@link #setPlaced}. */
    public static String placedQuery(TableName table) {
        return commentOf(placed(table));
    }

    private TableName moves() {
        return new TableName(DATABASE, "moves_" + Json.digest(table.sql()));
    }

    private static TableName placed(TableName table) {
        return new TableName(DATABASE, "placed_" + Json.digest(table.sql()));
    }

    private static String commentOf(TableName view) {
        return "SELECT comment FROM system.tables WHERE comment != '' AND " + view.matches("name");
    }

    private void comment(TableName view, Object value) {
        node.execute("ALTER TABLE " + view.sql() + " MODIFY COMMENT " + Sql.literal(DurableFiles.encode(value)));
    }
}
