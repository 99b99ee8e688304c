package io.sluice.core.topology;

import static java.util.stream.Collectors.toSet;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.IntegerType;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where a table's rows live. A Distributed table gives a cluster; any other table means the one node at the URL.
 *
 * @param table the table as the user named it
 * @param cluster empty for a single node
 * @param shardingKey an expression, or empty
 */
public record Topology(
        TableDefinition table, TableName localTable, String cluster, String shardingKey, List<Shard> shards) {
    /** Enough new connections to notice a load balancer. */
    private static final int PROBES = 6;

    public static Topology discover(ClickHouse entry, TableName name) {
        TableDefinition table = TableDefinition.read(entry, name);
        if (!table.engine().equals("Distributed")) {
            return new Topology(table, name, "", "", List.of(Shard.alone(Discovery.single(entry))));
        }
        Distribution over = Distribution.of(entry, name, table.engineClause());
        if (over.local().database().isEmpty()) {
            throw new SluiceException(name + " leaves the database to each replica, which is not supported yet");
        }
        return new Topology(table, over.local(), over.cluster(), over.key(), Discovery.cluster(entry, over.cluster()));
    }

    /**
     * As {@link #discover}, with every node as this process can reach it. A Replicated table that is named itself gets
     * its other replicas.
     */
    public static Topology reach(ClickHouse entry, TableName name) {
        Topology found = discover(entry, name);
        List<Shard> shards = found.cluster.isEmpty() ? List.of(found.ownShard(entry)) : found.shards;
        return new Topology(found.table, found.localTable, found.cluster, found.shardingKey, reach(entry, shards));
    }

    /** The same shards, with every node as this process can reach it. */
    public static List<Shard> reach(ClickHouse entry, List<Shard> shards) {
        return Parallel.map(shards, shard -> shard.map(node -> node.reachedFrom(entry)));
    }

    /** The nodes that are up. */
    public List<Node> nodes() {
        return shards.stream().flatMap(shard -> shard.live().stream()).toList();
    }

    private Shard ownShard(ClickHouse entry) {
        Set<String> answering = Stream.generate(entry::identity).limit(PROBES).collect(toSet());
        Shard shard = shards.get(0);
        if (table.clause().isReplicated()) {
            ClickHouse node = answering.size() == 1 ? entry : entry.pinnedTo(table.nodeIdentity());
            long replicas = Long.parseLong(
                    node.value("SELECT max(total_replicas) FROM system.replicas WHERE " + localTable.matches("table")));
            if (replicas != 1) {
                shard = Discovery.replicasOf(node, replicas)
                        .orElseThrow(() -> new SluiceException("no cluster lists the " + replicas + " replicas of "
                                + localTable + "; name a Distributed table over it"));
            }
        }
        if (!shard.live().stream().map(Node::identity).toList().containsAll(answering)) {
            throw new SluiceException(entry.url() + " leads to several nodes, each with its own " + localTable
                    + "; name a Distributed table, or one node's URL");
        }
        return shard;
    }

    /**
     * An expression for the position in {@link #shards} that a Distributed INSERT sends a row to. The engine widens the
     * key to 32 or 64 bits, reads it as unsigned, and divides it by the total weight; each shard owns as many of the
     * remainders as it weighs.
     *
     * @param columns at least those that the sharding key reads
     */
    public String shardExpression(Evaluator evaluator, List<Column> columns) {
        if (shardingKey.isEmpty()) {
            throw new SluiceException(table.name() + " has several shards and no sharding key");
        }
        DataType type = DataType.parse(
                        evaluator.types(List.of(shardingKey), columns).get(0))
                .asHeld();
        if (!(type instanceof IntegerType integer) || integer.widthBytes() > 8) {
            throw new SluiceException(
                    "the sharding key " + shardingKey + " is a " + type.name() + ", which is not supported");
        }
        List<Integer> owners = IntStream.range(0, shards.size())
                .flatMap(shard ->
                        IntStream.generate(() -> shard).limit(shards.get(shard).weight()))
                .boxed()
                .toList();
        String remainder = "%s(%s) %% %d"
                .formatted(integer.widthBytes() <= 4 ? "toUInt32" : "toUInt64", shardingKey, owners.size());
        return shards.stream().allMatch(shard -> shard.weight() == 1) ? remainder : owners + "[1 + " + remainder + "]";
    }
}
