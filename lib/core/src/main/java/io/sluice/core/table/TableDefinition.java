package io.sluice.core.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.Json;
import io.sluice.core.bytes.CityHash;
import io.sluice.core.bytes.Hash128;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * A table as one node has it.
 *
 * @param engineClause the engine with its arguments, keys and settings
 * @param views the materialized views that read it
 * @param nodeIdentity the node that answered, as {@link #NODE_IDENTITY} names it
 */
public record TableDefinition(
        TableName name,
        String uuid,
        String engine,
        String engineClause,
        String createStatement,
        Keys keys,
        List<String> dataPaths,
        List<String> views,
        List<ColumnDefinition> columns,
        String serverZone,
        String nodeIdentity) {
    /** An expression that tells nodes apart. A table's UUID does not: ON CLUSTER gives every node the same. */
    public static final String NODE_IDENTITY = "concat(hostName(), ':', toString(tcpPort()))";

    public record Keys(String partition, String sorting, String primary) {}

    public static Optional<TableDefinition> find(ClickHouse node, TableName name) {
        // An ALTER between the two statements gives a version that no later reading equals.
        List<ResultRow> tables = node.query("""
                SELECT uuid, engine, engine_full, create_table_query, partition_key, sorting_key, primary_key,
                    toJSONString(data_paths), toJSONString(dependencies_table), serverTimezone(), %s
                FROM system.tables WHERE %s""".formatted(NODE_IDENTITY, name.matches("name")));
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
                table.texts(8),
                columns,
                table.text(9),
                table.text(10)));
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

    /** The value of one of the table's own SETTINGS. */
    public Optional<String> setting(String settingName) {
        Tokens clause = Tokens.of(engineClause);
        return clause.find("SETTINGS").stream()
                .flatMap(at -> clause.from(at + 1).split(",").stream())
                .filter(setting -> setting.is(0, settingName) && setting.is(1, "="))
                .map(setting -> setting.get(2).value())
                .findFirst();
    }

    /** Changes with anything at all about the table, and differs between tables. */
    public String version() {
        return digest(List.of(uuid, createStatement, views, structure()));
    }

    /** Equal for tables that can take the same parts. */
    public String structure() {
        return digest(List.of(
                engine,
                keys,
                serverZone,
                columns.stream().map(ColumnDefinition::meaning).toList()));
    }

    private static String digest(List<?> facts) {
        byte[] text = Json.write(facts).getBytes(UTF_8);
        Hash128 hash = CityHash.hash(text, 0, text.length);
        return HexFormat.of().toHexDigits(hash.high()) + HexFormat.of().toHexDigits(hash.low());
    }
}
