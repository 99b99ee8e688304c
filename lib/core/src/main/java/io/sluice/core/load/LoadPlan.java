package io.sluice.core.load;

import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Committer;
import io.sluice.core.commit.Load;
import io.sluice.core.commit.Names;
import io.sluice.core.part.Codec;
import io.sluice.core.part.PartLayout;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Topology;
import io.sluice.core.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * All that a task needs to know, small enough to send with it.
 *
 * @param servers each shard's node, which evaluates the keys
 * @param computedDefaults the columns that declare a DEFAULT
 */
public record LoadPlan(
        Committer committer,
        List<ClickHouse> servers,
        PartLayout layout,
        RowKeys keys,
        String serverZone,
        Set<String> computedDefaults)
        implements Serializable {

    /** Reads the table and its cluster, and refuses what cannot be loaded rightly. Changes nothing. */
    public static LoadPlan create(ClickHouse entry, TableName name, String loadId) {
        Names.loadId(loadId);
        Topology topology = Topology.discover(entry, name);
        List<TableDefinition> tables = topology.readLocalTables(entry);
        List<ClickHouse> servers =
                topology.nodes().stream().map(node -> entry.at(node.httpUrl())).toList();
        List<Integer> shards = IntStream.range(0, tables.size()).boxed().toList();
        TableDefinition table = tables.get(0);
        Parallel.forEach(shards, shard -> TableSupport.checkLocal(servers.get(shard), tables.get(shard)));
        TableSupport.checkFront(topology.table(), table);

        PartLayout layout = layout(servers.get(0), table);
        List<Load.Participant> participants = shards.stream()
                .map(shard -> new Load.Participant(
                        topology.nodes().get(shard).identity(),
                        topology.nodes().get(shard).receiveUrl(),
                        tables.get(shard).version()))
                .toList();
        return new LoadPlan(
                new Committer(new Load(loadId, Names.newToken(), topology.localTable(), participants), entry.account()),
                servers,
                layout,
                RowKeys.plan(servers.get(0), topology, table, layout.columns()),
                table.serverZone(),
                names(table, column -> column.defaultKind().equals("DEFAULT")));
    }

    public List<Column> columns() {
        return layout.columns();
    }

    private static PartLayout layout(ClickHouse node, TableDefinition table) {
        List<ColumnDefinition> stored =
                table.columns().stream().filter(column -> !column.isAlias()).toList();
        Codec defaultCodec = Codec.parse(TableSupport.setting(node, table, "default_compression_codec"), Codec.LZ4);
        return new PartLayout(
                stored.stream().map(ColumnDefinition::parse).toList(),
                stored.stream()
                        .map(column -> Codec.parse(column.codec(), defaultCodec))
                        .toList(),
                defaultCodec,
                names(table, ColumnDefinition::inPartitionKey),
                (int) Math.min(
                        Integer.MAX_VALUE, Long.parseLong(TableSupport.setting(node, table, "index_granularity"))),
                Long.parseLong(TableSupport.setting(node, table, "index_granularity_bytes")));
    }

    private static Set<String> names(TableDefinition table, Predicate<ColumnDefinition> test) {
        return table.columns().stream()
                .filter(test)
                .map(ColumnDefinition::name)
                .collect(Collectors.toUnmodifiableSet());
    }
}
