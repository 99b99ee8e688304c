package io.sluice.spark.row;

import io.sluice.core.bytes.Bytes;
import io.sluice.core.value.ListWriter;
import io.sluice.core.value.ValueWriter;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.StringVector;
import java.util.Arrays;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;

/**
 * Copies a column of a batch. The commonest kinds, without NULLs, have a small loop each, and a dictionary's strings are
 * decoded once each; all else goes value by value through the {@link FieldCopier}, to the same result.
 */
final class ColumnCopier {

    private final StringVector entries = new StringVector();
    /** For an id in Spark's dictionary, its row in {@link #entries} plus one. All zero between calls. */
    private int[] entryOfId = {};

    private int[] entryOfRow = {};

    void copy(FieldCopier field, ColumnVector column, int rows) {
        if (field.reading == Reading.UNSIGNED_LONG
                && column instanceof WritableColumnVector coded
                && coded.hasDictionary()) {
            copyCodedUnsigned(field.writer, coded, rows);
        } else if (column.hasNull() || !copyWhole(field, column, rows)) {
            field.copyAll(new ColumnarArray(column, 0, rows));
        }
    }

    private boolean copyWhole(FieldCopier field, ColumnVector column, int rows) {
        switch (field.reading) {
            case INT -> copyInts(field.writer, column, rows);
            case LONG -> copyLongs(field.writer, column, rows);
            case UNSIGNED_LONG -> copyUnsigned(field.writer, column, rows);
            case MICROS -> copyInstants(field, column, rows);
            case STRING -> {
                if (column instanceof WritableColumnVector coded && coded.hasDictionary()) {
                    decode(coded, rows);
                    field.writer.addTexts(entries, entryOfRow, rows);
                } else {
                    copyStrings(field, column, rows);
                }
            }
            case ARRAY, MAP -> {
                return column instanceof WritableColumnVector lists && copyLists(field, lists, rows);
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private static void copyInts(ValueWriter writer, ColumnVector column, int rows) {
        for (int row = 0; row < rows; row++) {
            writer.addLong(column.getInt(row));
        }
    }

    private static void copyLongs(ValueWriter writer, ColumnVector column, int rows) {
        for (int row = 0; row < rows; row++) {
            writer.addLong(column.getLong(row));
        }
    }

    private static void copyUnsigned(ValueWriter writer, ColumnVector column, int rows) {
        for (int row = 0; row < rows; row++) {
            writer.addUnsigned(column.getLong(row));
        }
    }

    private static void copyInstants(FieldCopier field, ColumnVector column, int rows) {
        for (int row = 0; row < rows; row++) {
            field.addInstant(column.getLong(row), FieldCopier.MICROS);
        }
    }

    private static void copyStrings(FieldCopier field, ColumnVector column, int rows) {
        for (int row = 0; row < rows; row++) {
            field.addString(column.getUTF8String(row));
        }
    }

    /** Spark hands out a dictionary's unsigned longs only as the big-endian bytes of a decimal. */
    private void copyCodedUnsigned(ValueWriter writer, WritableColumnVector column, int rows) {
        decode(column, rows);
        byte[] bytes = entries.data().array();
        for (int row = 0; row < rows; row++) {
            if (column.isNullAt(row)) {
                writer.addNull();
            } else {
                long bits = 0;
                for (int at = entries.start(entryOfRow[row]); at < entries.end(entryOfRow[row]); at++) {
                    bits = bits << 8 | (bytes[at] & 0xFF);
                }
                writer.addUnsigned(bits);
            }
        }
    }

    /** Fills {@link #entries} and {@link #entryOfRow}, anew for each batch: Spark does not show when its dictionary changes. */
    private void decode(WritableColumnVector column, int rows) {
        entryOfRow = column.getDictionaryIds().getInts(0, rows);
        entries.clear();
        IntList ids = new IntList();
        boolean whole = !column.hasNull();
        for (int row = 0; row < rows; row++) {
            if (whole || !column.isNullAt(row)) {
                int id = entryOfRow[row];
                if (id >= entryOfId.length || entryOfId[id] == 0) {
                    addEntry(id, column.getBinary(row));
                    ids.add(id);
                }
                entryOfRow[row] = entryOfId[id] - 1;
            }
        }
        for (int i = 0; i < ids.size(); i++) {
            entryOfId[ids.get(i)] = 0;
        }
    }

    private void addEntry(int id, byte[] value) {
        if (id >= entryOfId.length) {
            entryOfId = Arrays.copyOf(entryOfId, Bytes.grow(entryOfId.length, id + 1L));
        }
        entries.add(value, 0, value.length);
        entryOfId[id] = entries.size();
    }

    /** Only if the rows' elements follow one another without a gap. Spark leaves one for each empty list. */
    private boolean copyLists(FieldCopier field, WritableColumnVector lists, int rows) {
        int elements = 0;
        for (int row = 0; row < rows; row++) {
            if (lists.getArrayOffset(row) != elements) {
                return false;
            }
            elements += lists.getArrayLength(row);
        }
        for (int child = 0; child < field.children.length; child++) {
            copy(field.children[child], lists.getChild(child), elements);
        }
        for (int row = 0; row < rows; row++) {
            ((ListWriter) field.writer).endRow(lists.getArrayLength(row));
        }
        return true;
    }
}
