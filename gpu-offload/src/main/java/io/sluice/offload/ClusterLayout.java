package io.sluice.offload;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.DatasetColumn;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.eval.Functions;
import io.sluice.core.move.MoveCounter;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Shard;
import io.sluice.core.topology.Topology;
import io.sluice.offload.store.Source;
import io.sluice.offload.store.Store;
import java.util.List;
import java.util.Set;

/**
 * A dataset's shards. Adding up their totals is right only while each user is counted on one. Where the sharding key
 * depends on the user alone, each shard takes its own rows, and checks that the key puts them there. Otherwise each
 * takes a share of the users, and gathers their rows from all shards.
 *
 * @param placement an expression for a row's shard; empty to gather
 * @param check a query that gives {@code checked} until the table or its cluster changes, or a rebalance puts its rows in place
 * @param layout as a {@link Source} has it
 */
record ClusterLayout(
        Dataset dataset, Topology topology, String placement, String check, List<ResultRow> checked, String layout) {
    static ClusterLayout discover(ClickHouse reader, Dataset dataset) {
        // Read between two discoveries, the check can be older than the layout but never newer.
        Topology first = Topology.discover(reader, dataset.table());
        String cluster = first.cluster();
        String check = cluster.isEmpty()
                ? ""
                : """
                SELECT create_table_query FROM system.tables WHERE %s
                UNION ALL SELECT toString((shard_num, shard_weight, host_name, port)) FROM system.clusters WHERE cluster = %s
                UNION ALL %s""".formatted(
                                dataset.table().matches("name"),
                                Sql.literal(cluster),
                                MoveCounter.placedQuery(first.localTable()));
        List<ResultRow> checked = check.isEmpty() ? List.of() : reader.query(check);
        Topology topology = Topology.discover(reader, dataset.table());
        return new ClusterLayout(
                dataset,
                topology,
                topology.shards().size() == 1 ? "" : placement(reader, topology, dataset),
                check,
                checked,
                check.isEmpty() ? "" : String.join("", reader.values(MoveCounter.placedQuery(first.localTable()))));
    }

    String ownNode() {
        return topology.table().nodeIdentity();
    }

    /** The replicas of each shard that were up. */
    List<List<Node>> shards() {
        return topology.shards().stream().map(Shard::live).toList();
    }

    Source source(int shard) {
        int shards = topology.shards().size();

        if (!gathers()) {
            return new Source(
                    dataset,
                    topology.localTable(),
                    shards == 1 ? Source.NEVER : placement + " != " + shard,
                    "1",
                    List.of(),
                    layout);
        }
        // Not the hash that picks a user's bucket, or a shard would use only some of them.
        String owned = "sipHash64(%s) %% %d = %d"
                .formatted(DatasetColumn.expression(topology.table(), dataset.userColumn()), shards, shard);
        return new Source(dataset, topology.localTable(), Source.NEVER, owned, shards(), layout);
    }

    boolean gathers() {
        return topology.shards().size() > 1 && placement.isEmpty();
    }

    ClusterLayout gathering() {
        return new ClusterLayout(dataset, topology, "", check, checked, layout);
    }

    /** A single table needs no check here: its shard makes its own. */
    boolean isCurrent(ClickHouse reader) {
        return check.isEmpty() || Set.copyOf(reader.query(check)).equals(Set.copyOf(checked));
    }

    private static String placement(ClickHouse reader, Topology topology, Dataset dataset) {
        Tokens key = Tokens.of(topology.shardingKey());
        List<ColumnDefinition> read = topology.table().columns().stream()
                .filter(column -> key.names().contains(column.name()))
                .toList();
        if (read.size() != 1
                || !read.get(0).name().equals(dataset.userColumn())
                || Functions.of(reader).unsteadyCall(key).isPresent()) {
            return "";
        }
        return topology.shardExpression(
                new Evaluator(reader),
                List.of(DatasetColumn.of(reader, topology.table(), dataset)
                        .get(Store.USER)
                        .column()));
    }
}
