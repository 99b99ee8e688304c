package io.sluice.core.topology;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.IntegerType;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Where a table's rows live. A Distributed table gives a cluster; any other table means the one node at the URL.
 *
 * @param table the table as the user named it
 * @param cluster empty for a single node
 * @param shardingKey an expression, or empty
 */
public record Topology(
        TableDefinition table, TableName localTable, String cluster, String shardingKey, List<Node> nodes) {
    private static final Pattern MACRO = Pattern.compile("\\{(\\w+)}");

    public static Topology discover(ClickHouse entry, TableName name) {
        TableDefinition table = TableDefinition.read(entry, name);
        if (!table.engine().equals("Distributed")) {
            return new Topology(table, name, "", "", List.of(Discovery.single(entry)));
        }
        List<Tokens> arguments = Tokens.of(table.engineClause()).inside(1).split(",");
        String cluster = MACRO.matcher(arguments.get(0).get(0).value())
                .replaceAll(macro ->
                        Matcher.quoteReplacement(entry.value("SELECT getMacro(" + Sql.literal(macro.group(1)) + ")")));
        TableName local = new TableName(
                arguments.get(1).get(0).value(), arguments.get(2).get(0).value());
        if (local.database().isEmpty()) {
            throw new SluiceException(name + " leaves the database to each replica, which is not supported yet");
        }
        String key = arguments.size() > 3 ? arguments.get(3).toString() : "";
        return new Topology(table, local, cluster, key, Discovery.cluster(entry, cluster));
    }

    /** The local table as each node has it. Their structures are equal. */
    public List<TableDefinition> readLocalTables(ClickHouse entry) {
        List<TableDefinition> tables = Parallel.map(nodes, node -> node.read(entry, localTable));
        for (TableDefinition other : tables) {
            if (!other.structure().equals(tables.get(0).structure())) {
                throw new SluiceException(localTable + " has other columns, keys or another server time zone on "
                        + other.nodeIdentity() + " than on " + tables.get(0).nodeIdentity());
            }
        }
        return tables;
    }

    /**
     * An expression for the position in {@link #nodes} that a Distributed INSERT sends a row to. The engine widens the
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
        List<Integer> owners = IntStream.range(0, nodes.size())
                .flatMap(shard ->
                        IntStream.generate(() -> shard).limit(nodes.get(shard).weight()))
                .boxed()
                .toList();
        String remainder = "%s(%s) %% %d"
                .formatted(integer.widthBytes() <= 4 ? "toUInt32" : "toUInt64", shardingKey, owners.size());
        return nodes.stream().allMatch(node -> node.weight() == 1) ? remainder : owners + "[1 + " + remainder + "]";
    }
}
