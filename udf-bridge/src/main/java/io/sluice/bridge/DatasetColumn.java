package io.sluice.bridge;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One of a dataset's columns, as the table has it now.
 *
 * @param column its name, which for a Map key or a JSON path is that expression, and the type in which it is held
 * @param sql its value in that type
 */
public record DatasetColumn(Column column, String sql) {
    /** Positions among a dataset's columns. */
    private static final int USER = 0;

    private static final int TIME = 1;

    /** In the order of {@link Dataset#allColumns}. */
    public static List<DatasetColumn> of(ClickHouse node, TableDefinition table, Dataset dataset) {
        List<String> names = dataset.allColumns();
        List<String> expressions =
                names.stream().map(name -> expression(table, name)).toList();
        List<ResultRow> types = node.query("DESCRIBE (SELECT %s FROM %s)"
                .formatted(String.join(", ", expressions), table.name().sql()));
        List<DatasetColumn> columns = IntStream.range(0, names.size())
                .mapToObj(i -> of(names.get(i), expressions.get(i), types.get(i).text(1), i == USER || i == TIME))
                .toList();
        if (!(columns.get(TIME).column.type() instanceof DataType.DateTimeType)) {
            throw new SluiceException("the time column " + dataset.timeColumn() + " is a "
                    + types.get(TIME).text(1) + ", not a DateTime or DateTime64");
        }
        if (columns.get(USER).column.type() instanceof DataType.FloatType) {
            throw new SluiceException("the user column " + dataset.userColumn() + " is a "
                    + types.get(USER).text(1) + ", which cannot be an id");
        }
        return columns;
    }

    /** Whether it looks like a JSON path that has no type, and so is held as text. */
    public static boolean mayBeUntyped(Column column) {
        return column.name().matches("\\w+(\\.\\w+)+") && column.type().name().equals("Nullable(String)");
    }

    public static boolean isPath(String name) {
        return name.matches("\\w+(\\['[^'\\\\]*']|\\[\\d+]|\\.\\w+|\\.:\\w+)+");
    }

    /** A column, or a Map key or JSON path in one. */
    public static String expression(TableDefinition table, String name) {
        if (table.column(name).isPresent()) {
            return Sql.identifier(name);
        }
        if (!isPath(name) || table.column(Tokens.of(name).get(0).value()).isEmpty()) {
            throw new SluiceException(table.name() + " has no column " + name);
        }
        return name;
    }

    /** Rows without a user or a time are left out, so those two are never NULL. An untyped JSON path is held as text. */
    private static DatasetColumn of(String name, String expression, String typeName, boolean key) {
        String held = typeName.startsWith("Dynamic") ? "Nullable(String)" : typeName;
        if (!DataType.canStore(held) || !DataType.parse(held).isScalar()) {
            throw new SluiceException("a dataset cannot hold " + name + ", which is a " + typeName
                    + "; name a key or path in it, such as " + name + "['key'] or " + name + ".path");
        }
        DataType type = DataType.parse(held).asHeld();
        String sql = "CAST(%s, %s)".formatted(expression, Sql.literal(type.name()));
        return key && type.isNullable()
                ? new DatasetColumn(new Column(name, type.unwrapped()), "assumeNotNull(" + sql + ")")
                : new DatasetColumn(new Column(name, type), sql);
    }
}
