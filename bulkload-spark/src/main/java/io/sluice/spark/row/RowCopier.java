package io.sluice.spark.row;

import io.sluice.core.SluiceException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.value.ValueException;
import io.sluice.core.value.ValueWriter;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Feeds a task with Spark data of one schema, whose fields are matched to the table's columns by name. */
public final class RowCopier {

    private final ColumnInputs inputs;
    /** For each column, its field, or -1. */
    private final int[] fields;

    private final FieldCopier[] copiers;
    private final ColumnCopier columns = new ColumnCopier();

    /**
     * Fails if the schema does not suit the table, so a driver makes one before it starts any task.
     *
     * @param readings for the fields that hold something else than their Spark type says
     */
    public RowCopier(ColumnInputs inputs, StructType schema, Map<String, Reading> readings) {
        this.inputs = inputs;
        this.fields = inputs.matcher().sources(List.of(schema.fieldNames()));
        this.copiers = new FieldCopier[fields.length];
        for (int column = 0; column < fields.length; column++) {
            if (fields[column] >= 0) {
                StructField field = schema.fields()[fields[column]];
                copiers[column] = copier(column, field, readings.get(field.name()));
            }
        }
    }

    /** Returns the number of rows added. */
    public int add(InternalRow row) {
        int column = 0;
        try {
            for (; column < fields.length; column++) {
                if (fields[column] < 0) {
                    inputs.omit(column);
                } else {
                    copiers[column].copy(row, fields[column]);
                }
            }
        } catch (ValueException e) {
            throw inputs.failure(column, e);
        }
        return 1;
    }

    /** Copies column by column, without making rows. */
    public int add(ColumnarBatch batch) {
        int column = 0;
        try {
            for (; column < fields.length; column++) {
                if (fields[column] >= 0) {
                    columns.copy(copiers[column], batch.column(fields[column]), batch.numRows());
                } else {
                    for (int row = 0; row < batch.numRows(); row++) {
                        inputs.omit(column);
                    }
                }
            }
        } catch (ValueException e) {
            throw inputs.failure(column, e);
        }
        return batch.numRows();
    }

    private FieldCopier copier(int column, StructField field, @Nullable Reading reading) {
        ValueWriter writer = inputs.writer(column);
        return (reading == null
                        ? FieldCopier.of(field.dataType(), writer)
                        : FieldCopier.of(reading, field.dataType(), writer))
                .orElseThrow(() ->
                        new SluiceException("column " + inputs.column(column).name() + ": Spark's "
                                + field.dataType().simpleString() + " does not convert to "
                                + inputs.column(column).type().name() + "; cast it first"));
    }
}
