package io.sluice.spark.sink;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import java.util.Map;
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
        return options
                .entry()
                .values("SELECT name FROM system.tables WHERE database = " + Sql.literal(database(namespace)))
                .stream()
                .map(table -> Identifier.of(namespace, table))
                .toArray(Identifier[]::new);
    }

    /** Spark needs only the columns' names, since it casts nothing; their types are given as comments. */
    @Override
    public Table loadTable(Identifier identifier) {
        TableName table = new TableName(database(identifier.namespace()), identifier.name());
        StructField[] fields = TableDefinition.read(options.entry(), table).columns().stream()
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

    private static String database(String[] namespace) {
        return namespace.length == 0 ? "default" : String.join(".", namespace);
    }

    private static SluiceException onlyWrites() {
        return new SluiceException("Sluice's catalog only adds rows; define tables in ClickHouse");
    }
}
