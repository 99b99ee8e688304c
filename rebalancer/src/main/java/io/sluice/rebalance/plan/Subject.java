package io.sluice.rebalance.plan;

import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;

/**
 * A local table whose rows may move.
 *
 * @param key its sharding key; empty if that does not follow from the row
 * @param placement an expression for a row's shard, from 0; empty with the key
 */
public record Subject(TableDefinition definition, String key, String placement) {
    public TableName name() {
        return definition.name();
    }

    public boolean isKeyed() {
        return !key.isEmpty();
    }

    /** Rows that fold must not be parted even for a moment, so all of a partition's parts then move at once. */
    public boolean movesByPartition() {
        return isKeyed() && definition.clause().folds();
    }
}
