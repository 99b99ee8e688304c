package io.sluice.spark.sink;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import io.sluice.doris.Doris;
import io.sluice.doris.DorisSql;
import io.sluice.doris.Frontend;
import io.sluice.doris.table.DorisColumn;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Lets Spark SQL write: {@code INSERT INTO <catalog>.db.events SELECT …}. Its options are the sink's. */
public final class SluiceCatalog implements TableCatalog {
    private String name = "";
    private SinkOptions options = SinkOptions.of(Map.of());

    @Override
    public void initialize(String catalog, CaseInsensitiveStringMap given) {
        name = catalog;
        options = SinkOptions.of(given);
        if (given.containsKey("mode") || given.containsKey("load-id")) {
            throw new SluiceException("the options mode and load-id belong to one write, not to a catalog");
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Identifier[] listTables(String[] namespace) {
        List<String> tables = options.server() instanceof Doris doris
                ? ask(
                        doris,
                        frontend ->
                                frontend.query("SHOW TABLES FROM " + DorisSql.identifier(database(namespace))).stream()
                                        .map(row -> row.text("Tables_in_" + database(namespace)))
                                        .toList())
                : ((ClickHouse) options.server())
                        .values("SELECT name FROM system.tables WHERE database = " + Sql.literal(database(namespace)));
        return tables.stream().map(table -> Identifier.of(namespace, table)).toArray(Identifier[]::new);
    }

    /** Spark needs only the columns' names, since it casts nothing; their types are given as comments. */
    @Override
    public Table loadTable(Identifier identifier) {
        TableName table = new TableName(database(identifier.namespace()), identifier.name());
        List<ColumnDefinition> columns = options.server() instanceof Doris doris
                ? ask(
                        doris,
                        frontend -> DorisColumn.read(frontend, table).stream()
                                .map(DorisColumn::definition)
                                .toList())
                : TableDefinition.read((ClickHouse) options.server(), table).columns();
        StructField[] fields = columns.stream()
                .filter(ColumnDefinition::isInsertable)
                .map(column -> DataTypes.createStructField(column.name(), DataTypes.StringType, true)
                        .withComment(column.typeName()))
                .toArray(StructField[]::new);
        return new SluiceTable(options.with(Map.of("table", table.sql())), new StructType(fields));
    }

    @Override
    @SuppressWarnings("deprecation") // Spark 3.5 needs it
    public Table createTable(
            Identifier identifier, StructType schema, Transform[] partitions, Map<String, String> properties) {
        throw onlyWrites();
    }

    @Override
    public Table alterTable(Identifier identifier, TableChange... changes) {
        throw onlyWrites();
    }

    @Override
    public boolean dropTable(Identifier identifier) {
        throw onlyWrites();
    }

    @Override
    public void renameTable(Identifier from, Identifier to) {
        throw onlyWrites();
    }

    private static <T> T ask(Doris doris, Function<Frontend, T> question) {
        try (Frontend frontend = new Frontend(doris, Duration.ofMinutes(1))) {
            return question.apply(frontend);
        }
    }

    private static String database(String[] namespace) {
        return namespace.length == 0 ? "default" : String.join(".", namespace);
    }

    private static SluiceException onlyWrites() {
        return new SluiceException("Sluice's catalog only adds rows; define tables in the database");
    }
}
