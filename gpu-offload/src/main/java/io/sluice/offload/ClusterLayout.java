package io.sluice.offload;

import io.sluice.bridge.Dataset;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Tokens;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Topology;
import io.sluice.core.type.Column;
import io.sluice.offload.condition.ConditionEvaluator;
import io.sluice.offload.store.Source;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A dataset's shards. Adding up their totals is right only while each user is on one of them, so the sharding key must
 * depend on the user alone, and each shard checks that its rows are where that key puts them.
 *
 * @param check a query that gives {@code checked} for as long as the table and its cluster stay as they are
 */
record ClusterLayout(Dataset dataset, String ownNode, List<Shard> shards, String check, List<ResultRow> checked) {
    record Shard(Node node, Source source) {}

    static ClusterLayout discover(ClickHouse reader, Dataset dataset) {
        // Read between two discoveries, the check can be older than the layout but never newer.
        String cluster = Topology.discover(reader, dataset.table()).cluster();
        String check = cluster.isEmpty() ? "" : """
                SELECT create_table_query FROM system.tables WHERE %s
                UNION ALL SELECT toString((shard_num, shard_weight, host_name, port)) FROM system.clusters WHERE cluster = %s""".formatted(dataset.table().matches("name"), Sql.literal(cluster));
        List<ResultRow> checked = check.isEmpty() ? List.of() : reader.query(check);
        Topology topology = Topology.discover(reader, dataset.table());

        if (topology.shards().stream().anyMatch(shard -> shard.replicas().size() > 1)) {
            throw new SluiceException("the cluster " + cluster + " has replicas, which a dataset does not support yet");
        }
        String placement = topology.nodes().size() == 1 ? "" : placement(reader, topology, dataset);
        List<Shard> shards = IntStream.range(0, topology.nodes().size())
                .mapToObj(i -> new Shard(
                        topology.nodes().get(i),
                        new Source(dataset, topology.localTable(), placement.isEmpty() ? "0" : placement + " != " + i)))
                .toList();
        return new ClusterLayout(dataset, topology.table().nodeIdentity(), shards, check, checked);
    }

    /** A single table needs no check here: its shard makes its own. */
    boolean isCurrent(ClickHouse reader) {
        return check.isEmpty() || Set.copyOf(reader.query(check)).equals(Set.copyOf(checked));
    }

    private static String placement(ClickHouse reader, Topology topology, Dataset dataset) {
        Tokens key = Tokens.of(topology.shardingKey());
        boolean readsOthers = topology.table().columns().stream()
                .anyMatch(column -> !column.name().equals(dataset.userColumn())
                        && key.names().contains(column.name()));
        if (key.isEmpty()
                || readsOthers
                || ConditionEvaluator.unsteadyCall(ConditionEvaluator.unsteadyFunctions(reader), key)
                        .isPresent()) {
            throw new SluiceException(dataset.table() + " is not sharded by " + dataset.userColumn()
                    + " alone, so one user's rows may be on several shards; that is not supported yet");
        }
        Column user = Source.column(topology.table(), dataset.userColumn());
        return topology.shardExpression(new Evaluator(reader), List.of(user));
    }
}
