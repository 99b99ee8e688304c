package io.sluice.core.load;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.part.PartFiles;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.ArrayType;
import io.sluice.core.type.DataType.FloatType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Refuses the tables for which attaching Sluice's parts would not equal an INSERT. */
final class TableSupport {
    private static final Map<String, String> ELEMENTS =
            Map.of("INDEX", "a skip index", "PROJECTION", "a projection", "CONSTRAINT", "a constraint");
    /** Leaves room in a file name for the suffixes of nested streams. */
    private static final int MAX_ESCAPED_NAME = 200;

    private TableSupport() {}

    static void checkLocal(ClickHouse node, TableDefinition table) {
        refuseIf(!table.engine().equals("MergeTree"), table, "the engine " + table.engine());
        checkInsertEffects(table);
        Tokens clause = Tokens.of(table.engineClause());
        refuseIf(hasTtl(clause), table, "a TTL");
        // system.tables leaves the direction out of sorting_key.
        refuseIf(clause.list().stream().anyMatch(token -> isKeyword(token, "DESC")), table, "a descending key");
        refuseIf(clause.find("UNIQUE").stream().anyMatch(at -> clause.is(at + 1, "KEY")), table, "a unique key");
        refuseIf(setting(node, table, "index_granularity_bytes").equals("0"), table, "index_granularity_bytes = 0");
        refuseIf(Set.of("1", "true").contains(table.setting("table_readonly").orElse("")), table, "table_readonly = 1");
        refuseIf(table.dataPaths().size() != 1, table, "several disks");
        // The disk with the longest path that the table's path starts with.
        List<ResultRow> disk =
                node.query("SELECT type = 'Local' AND NOT is_encrypted FROM system.disks WHERE startsWith("
                        + Sql.literal(table.dataPaths().get(0)) + ", path) ORDER BY length(path) DESC, 1 LIMIT 1");
        refuseIf(disk.isEmpty() || disk.get(0).number(0) == 0, table, "a remote or encrypted disk");
        table.columns().stream().filter(column -> !column.isAlias()).forEach(column -> checkColumn(table, column));
    }

    /** Checks the table that the user named, which is the local one or a Distributed table over it. */
    static void checkFront(TableDefinition front, TableDefinition local) {
        checkInsertEffects(front);
        refuseIf(!meanings(front).equals(meanings(local)), front, "other columns than " + local.name());
    }

    /** A MergeTree setting of the table, or else of the server. */
    static String setting(ClickHouse node, TableDefinition table, String name) {
        return table.setting(name).orElseGet(() -> node.value("SELECT getMergeTreeSetting(" + Sql.literal(name) + ")"));
    }

    private static void checkInsertEffects(TableDefinition table) {
        refuseIf(!table.views().isEmpty(), table, "materialized views " + table.views());
        Tokens create = Tokens.of(table.createStatement());
        for (Tokens element : create.inside(create.find("(").get(0)).split(",")) {
            // Column names are back-quoted here, so a bare first word is a keyword.
            ELEMENTS.forEach((keyword, what) -> refuseIf(isKeyword(element.get(0), keyword), table, what));
            refuseIf(hasTtl(element), table, "a column TTL");
        }
    }

    private static void checkColumn(TableDefinition table, ColumnDefinition definition) {
        String name = definition.name();
        String kind = definition.defaultKind();
        refuseIf(!kind.isEmpty() && !kind.equals("DEFAULT"), table, "the " + kind + " column " + name);
        DataType type = definition.parse().type();
        refuseIf(!canWrite(type), table, "the column " + name + " of type " + type.name());
        refuseIf(type instanceof ArrayType && name.contains("."), table, "the Nested column " + name);
        refuseIf(PartFiles.escape(name).length() > MAX_ESCAPED_NAME, table, "the very long column name " + name);
        refuseIf(
                definition.inPartitionKey() && (!type.isScalar() || type.isNullable() || type instanceof FloatType),
                table,
                "a partition key that reads the " + type.name() + " column " + name);
    }

    private static boolean canWrite(DataType type) {
        return type.asHeld().equals(type) && type.children().stream().allMatch(TableSupport::canWrite);
    }

    private static boolean hasTtl(Tokens tokens) {
        return tokens.find("TTL").stream().anyMatch(at -> isKeyword(tokens.get(at), "TTL"));
    }

    /** The server prints keywords in capitals, which tells them from a column named {@code ttl}. */
    private static boolean isKeyword(Token token, String keyword) {
        return token.source().equals(keyword);
    }

    private static Set<List<String>> meanings(TableDefinition table) {
        return table.columns().stream().map(ColumnDefinition::meaning).collect(Collectors.toSet());
    }

    private static void refuseIf(boolean found, TableDefinition table, String what) {
        if (found) {
            throw new SluiceException(table.name() + " has " + what + ", which the loader does not support yet");
        }
    }
}
