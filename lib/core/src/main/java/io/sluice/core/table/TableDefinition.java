package io.sluice.core.table;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table as one node has it.
 *
 * @param engineClause the engine with its arguments, keys and settings
 * @param views the materialized views that read it
 * @param nodeIdentity the node that answered, as {@link ClickHouse#IDENTITY} names it
 */
public record TableDefinition(
        TableName name,
        String uuid,
        String engine,
        String engineClause,
        String createStatement,
        Keys keys,
        List<String> dataPaths,
        List<TableName> views,
        List<ColumnDefinition> columns,
        String serverZone,
        String nodeIdentity,
        String storagePolicy,
        long metadataVersion) {

    public record Keys(String partition, String sorting, String primary) {}

    public static Optional<TableDefinition> find(ClickHouse node, TableName name) {
        // An ALTER between the two statements gives a version that no later reading equals.
        List<ResultRow> tables = node.query("""
                SELECT uuid, engine, engine_full, create_table_query, partition_key, sorting_key, primary_key,
                    toJSONString(data_paths), toJSONString(dependencies_table), serverTimezone(), %s,
                    toJSONString(dependencies_database), storage_policy, metadata_version
                FROM system.tables WHERE %s""".formatted(ClickHouse.IDENTITY, name.matches("name")));
        if (tables.isEmpty()) {
            return Optional.empty();
        }
        List<ColumnDefinition> columns = node.query("""
                SELECT name, type, default_kind, default_expression, compression_codec, is_in_partition_key
                FROM system.columns WHERE %s ORDER BY position""".formatted(name.matches("table"))).stream()
                .map(row -> new ColumnDefinition(
                        row.text(0), row.text(1), row.text(2), row.text(3), row.text(4), row.number(5) == 1))
                .toList();
        ResultRow table = tables.get(0);
        return Optional.of(new TableDefinition(
                name,
                table.text(0),
                table.text(1),
                table.text(2),
                table.text(3),
                new Keys(table.text(4), table.text(5), table.text(6)),
                table.texts(7),
                IntStream.range(0, table.texts(8).size())
                        .mapToObj(i -> new TableName(
                                table.texts(11).get(i), table.texts(8).get(i)))
                        .sorted(Comparator.comparing(TableName::sql))
                        .toList(),
                columns,
                table.text(9),
                table.text(10),
                table.text(12),
                table.number(13)));
    }

    public static TableDefinition read(ClickHouse node, TableName name) {
        return find(node, name)
                .orElseThrow(() -> new HttpException(
                        HttpException.NOT_FOUND,
                        "there is no table " + name + " at " + node.url() + " that the user '"
                                + node.account().user() + "' may see"));
    }

    public Optional<ColumnDefinition> column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }

    public EngineClause clause() {
        return new EngineClause(Tokens.of(engineClause));
    }

    /** A MergeTree setting of the table, or else of the server. */
    public String setting(ClickHouse node, String settingName) {
        return clause().setting(settingName)
                .orElseGet(() -> node.value("SELECT getMergeTreeSetting(" + Sql.literal(settingName) + ")"));
    }

    public boolean isOn(ClickHouse node, String settingName) {
        return Set.of("1", "true").contains(setting(node, settingName));
    }

    /** The elements that start with a keyword such as PROJECTION, without it. Column names are back-quoted here. */
    public List<Tokens> elements(String keyword) {
        return elements().stream()
                .filter(element -> element.get(0).source().equals(keyword))
                .map(element -> element.from(1))
                .toList();
    }

    public boolean hasTtl() {
        return Stream.concat(Stream.of(Tokens.of(engineClause)), elements().stream())
                .anyMatch(tokens -> tokens.keyword("TTL") >= 0);
    }

    private List<Tokens> elements() {
        Tokens create = Tokens.of(createStatement);
        return create.inside(create.find("(").get(0)).split(",");
    }

    /** Equal for tables that are declared alike, whatever their names and Keeper paths. */
    public String shape() {
        return Json.digest(List.of(elements().toString(), clause().forScratch(Map.of(), false), serverZone));
    }

    /** Equal for tables that treat a part alike once they have it, whatever their settings. */
    public String schema() {
        return Json.digest(
                List.of(structure(), elements().toString(), clause().ttl().toString()));
    }

    /** Changes with anything at all about the table, and differs between tables. */
    public String version() {
        return Json.digest(List.of(uuid, createStatement, views, structure()));
    }

    /** Equal for tables that can take the same parts. */
    public String structure() {
        return Json.digest(List.of(
                clause().family(),
                clause().arguments().toString(),
                clause().descendingKeys(),
                keys,
                serverZone,
                columns.stream().map(ColumnDefinition::meaning).toList()));
    }
}
