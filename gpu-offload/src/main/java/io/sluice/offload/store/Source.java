package io.sluice.offload.store;

import io.sluice.bridge.Dataset;
import io.sluice.core.SluiceException;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.DateTimeType;
import io.sluice.core.type.DataType.FloatType;
import java.util.List;

/**
 * Where one shard's rows come from.
 *
 * @param misplaced an expression that is true for a row whose user belongs on another shard
 */
public record Source(Dataset dataset, TableName localTable, String misplaced) {
    public static Column column(TableDefinition table, String name) {
        ColumnDefinition definition =
                table.column(name).orElseThrow(() -> new SluiceException(table.name() + " has no column " + name));
        Column column = definition.parse();
        if (definition.isAlias() || !column.type().isScalar()) {
            throw new SluiceException("column " + name + ": a dataset cannot hold an array, a map or an ALIAS yet");
        }
        return new Column(name, column.type().asHeld());
    }

    /** The dataset's columns, in the order of {@link Dataset#allColumns}, if the table is one that can be held. */
    List<Column> columns(TableDefinition table) {
        if (!table.engine().equals("MergeTree")) {
            throw new SluiceException(
                    localTable + " has the engine " + table.engine() + ", which a dataset does not support yet");
        }
        List<Column> columns =
                dataset.allColumns().stream().map(name -> column(table, name)).toList();
        DataType user = columns.get(Store.USER).type();
        if (user.isNullable() || user instanceof FloatType) {
            throw new SluiceException("the user column " + dataset.userColumn() + " is a " + user.name()
                    + ", which is not supported yet");
        }
        DataType time = columns.get(Store.TIME).type();
        if (!(time instanceof DateTimeType seconds) || seconds.widthBytes() != 4) {
            throw new SluiceException("the time column " + dataset.timeColumn() + " is a " + time.name()
                    + "; only DateTime is supported yet");
        }
        return columns;
    }
}
