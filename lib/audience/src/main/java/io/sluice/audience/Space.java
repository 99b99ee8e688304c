package io.sluice.audience;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.commit.Copies;
import io.sluice.core.durable.DurableFiles;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.topology.Discovery;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Shard;
import io.sluice.core.topology.Topology;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * A database of audiences: a dictionary of user ids, bitmaps over it, and a catalog of their current versions.
 *
 * <p>A user's dense id is {@code position * 64 + bucket}. The bucket is a hash of the user's own id, so every writer knows
 * it before the id is handed out, and all three of a bucket's rows, bitmaps and work lie on one shard.
 */
public record Space(ClickHouse entry, String database, Layout layout) implements Serializable {
    public static final int BUCKETS = 64;
    private static final Pattern ID_TYPE = Pattern.compile("U?Int(8|16|32|64|128|256)|String|UUID");

    /**
     * Stored as the catalog's comment.
     *
     * @param token tells it from an earlier space of the same name
     * @param cluster empty for a single node
     */
    public record Layout(String token, String idType, String cluster) implements Serializable {}

    public Space {
        entry = entry.with("use_query_cache", 0);
    }

    public static Space open(ClickHouse entry, String database) {
        return find(entry, database)
                .orElseThrow(() -> new SluiceException("the database " + database + " has no audiences at "
                        + entry.url() + "; run `sluice audience init`"));
    }

    /** Creates what is missing on every node, so it also sets up a shard that was added. */
    public static Space create(ClickHouse entry, String database, String idType, String cluster) {
        if (!ID_TYPE.matcher(idType).matches()) {
            throw new SluiceException("an id is an integer type such as UInt64, a String or a UUID, not " + idType);
        }
        Space space = find(entry, database)
                .orElseGet(() -> new Space(entry, database, new Layout(Names.newToken(), idType, cluster)));
        if (!space.layout.idType.equals(idType) || !space.layout.cluster.equals(cluster)) {
            throw new SluiceException("the audiences in " + database + " have " + space.layout.idType
                    + " ids and the cluster '" + space.layout.cluster + "', which cannot be changed");
        }
        List<Shard> shards = space.shards();
        for (int shard = 0; shard < shards.size(); shard++) {
            if (shards.get(shard).live().size() < shards.get(shard).replicas().size()) {
                throw new SluiceException(
                        "a replica of shard " + (shard + 1) + " is down, and would not get the tables");
            }
            for (Node node : shards.get(shard).live()) {
                space.createOn(
                        node,
                        shards.get(shard).replicas().size() > 1
                                ? "/clickhouse/sluice/" + space.layout.token + "/" + (shard + 1)
                                : "");
            }
        }
        // Distributed tables and views are checked against the other shards when they are made.
        space.nodes().forEach(node -> Questions.views(space).forEach(node::execute));
        return space;
    }

    /** Of the id's bytes as a column holds them. */
    public static int bucketOf(CRC32 hasher, byte[] id, int from, int length) {
        hasher.reset();
        hasher.update(id, from, length);
        return (int) (hasher.getValue() % BUCKETS);
    }

    /** The same in SQL. */
    String bucketOf(String id) {
        return "CRC32(" + (layout.idType.equals("String") ? id : "reinterpretAsFixedString(" + id + ")") + ") % "
                + BUCKETS;
    }

    public Column idColumn() {
        return new Column("id", DataType.parse(layout.idType));
    }

    public TableName table(String name) {
        return new TableName(database, name);
    }

    public TableName ids() {
        return table("ids");
    }

    public TableName bitmaps() {
        return table("bitmaps");
    }

    TableName catalog() {
        return table("catalog");
    }

    TableName local(TableName table) {
        return layout.cluster.isEmpty() ? table : table(table.table() + "_local");
    }

    List<ClickHouse> nodes() {
        return shards().stream()
                .flatMap(shard -> shard.live().stream())
                .map(node -> node.connect(entry.account()))
                .toList();
    }

    /** Returns once every replica that is up has what was written to a table. */
    void sync(TableName table, Access access) {
        Parallel.forEach(
                shards().stream()
                        .filter(shard -> shard.replicas().size() > 1)
                        .flatMap(shard -> shard.live().stream())
                        .toList(),
                node -> Copies.catchUp(node, local(table), access));
    }

    private static Optional<Space> find(ClickHouse entry, String database) {
        TableName catalog = new TableName(database, "catalog");
        return entry.values("SELECT comment FROM system.tables WHERE " + catalog.matches("name")).stream()
                .findFirst()
                .map(comment -> {
                    if (!comment.startsWith("{")) {
                        throw new SluiceException(catalog + " exists, and is not Sluice's; choose another database");
                    }
                    return new Space(entry, database, DurableFiles.decode(comment, catalog, Layout.class));
                });
    }

    private List<Shard> shards() {
        return Topology.reach(
                entry,
                layout.cluster.isEmpty()
                        ? List.of(Shard.alone(Discovery.single(entry)))
                        : Discovery.cluster(entry, layout.cluster));
    }

    /** @param keeperPath empty for a shard without replicas */
    private void createOn(Node node, String keeperPath) {
        ClickHouse server = node.connect(entry.account());
        server.execute("CREATE DATABASE IF NOT EXISTS " + Sql.identifier(database));
        String durable = "fsync_after_insert = 1, fsync_part_directory = 1";
        record Table(TableName name, String columns, String order, String key) {}
        for (Table table : List.of(
                new Table(
                        ids(),
                        "bucket UInt8, id " + layout.idType + ", position UInt32",
                        "ORDER BY (bucket, id) SETTINGS " + durable,
                        "bucket"),
                new Table(
                        bitmaps(),
                        "version UInt64, tag String, value String, bucket UInt8, bitmap AggregateFunction(groupBitmap, UInt32)",
                        "PARTITION BY version ORDER BY (tag, value, bucket) SETTINGS index_granularity = 64, min_bytes_for_wide_part = 1000000, "
                                + durable,
                        "bucket"),
                new Table(
                        catalog(),
                        "kind LowCardinality(String), name String, version UInt64, detail String, time DateTime64(6, 'UTC') DEFAULT now64(6)",
                        "ORDER BY (kind, name, time) SETTINGS " + durable,
                        "0"))) {
            String engine = keeperPath.isEmpty()
                    ? "MergeTree"
                    : "ReplicatedMergeTree(%s, %s)"
                            .formatted(
                                    Sql.literal(keeperPath + "/" + table.name.table()), Sql.literal(node.identity()));
            String comment = " COMMENT " + Sql.literal(DurableFiles.encode(layout));
            server.execute("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = %s %s%s"
                    .formatted(local(table.name).sql(), table.columns, engine, table.order, comment));
            if (!layout.cluster.isEmpty()) {
                server.execute("CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = Distributed(%s, %s, %s, %s)%s"
                        .formatted(
                                table.name.sql(),
                                table.columns.replace(" DEFAULT now64(6)", " MATERIALIZED now64(6)"),
                                Sql.literal(layout.cluster),
                                Sql.literal(database),
                                Sql.literal(local(table.name).table()),
                                table.key,
                                comment));
            }
        }
    }
}
