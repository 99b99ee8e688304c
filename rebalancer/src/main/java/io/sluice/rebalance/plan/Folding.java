package io.sluice.rebalance.plan;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.move.Ties;
import io.sluice.core.sql.Sql;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import java.util.Set;

/** Refuses a table whose FINAL would answer otherwise once its rows have moved. */
record Folding(Scope scope, Subject subject) {
    private static final String OVERRIDE = "; --accept-final-changes moves them anyway";

    /** @param partitions those that have rows to move */
    void check(Set<String> partitions) {
        TableDefinition table = subject.definition();
        if (!table.clause().folds() || partitions.isEmpty() || scope.goal().acceptsFinalChanges()) {
            return;
        }
        String what = table.name() + " is a " + table.clause().family();
        if (!subject.isKeyed()) {
            throw new SluiceException(what
                    + " without a sharding key that follows from the row. Its rows fold only with those on the same shard, so moving parts would change what FINAL gives"
                    + OVERRIDE);
        }
        ClickHouse node = scope.connect(scope.sites().getFirst());
        boolean together = Ties.keyColumns(table)
                .containsAll(Selection.keyColumns(table, subject.key()).stream()
                        .map(ColumnDefinition::name)
                        .toList());
        if (!together
                && !node.execute(
                                "SELECT 1 FROM %s GROUP BY _sluice_k HAVING min(_sluice_shard) != max(_sluice_shard) LIMIT 1"
                                        .formatted(everywhere(
                                                Ties.foldingKey(table) + " AS _sluice_k, " + subject.placement()
                                                        + " AS _sluice_shard",
                                                "1")),
                                ClickHouse::rows)
                        .isEmpty()) {
            throw new SluiceException(what + ", and its sharding key " + subject.key()
                    + " would part rows with the same sorting key, which FINAL folds together" + OVERRIDE);
        }
        Ties.of(table).ifPresent(ties -> {
            for (String partition : partitions) {
                if (ties.clashes(
                        node,
                        "SELECT *, _shard_num AS _sluice_side FROM "
                                + everywhere(ties.columns(), "_partition_id = " + Sql.literal(partition)))) {
                    throw new SluiceException(what + ", and in partition " + partition
                            + " different rows with one key lie on several shards. Which arrived last decides what FINAL gives, and that order is not known across shards"
                            + OVERRIDE);
                }
            }
        });
    }

    private String everywhere(String columns, String condition) {
        return "cluster(%s, view(SELECT %s FROM %s WHERE %s))"
                .formatted(Sql.literal(scope.cluster()), columns, subject.name().sql(), condition);
    }
}
