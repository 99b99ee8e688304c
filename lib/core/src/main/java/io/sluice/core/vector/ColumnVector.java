package io.sluice.core.vector;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.TupleType;
import java.util.List;

public sealed interface ColumnVector permits ScalarVector, ListVector, TupleVector {
    /** Only LowCardinality strings are held as codes; other LowCardinality types are held as plain values. */
    static ColumnVector of(DataType type) {
        if (type.isScalar()) {
            return ScalarVector.of(type);
        }
        List<ColumnVector> children =
                type.children().stream().map(ColumnVector::of).toList();
        return type instanceof TupleType ? new TupleVector(children) : new ListVector(children);
    }

    /** Appends a value of another vector of the same type. */
    void addFrom(ColumnVector source, int row);

    /** The same for several rows. */
    void addFrom(ColumnVector source, int[] rows);

    /** Writes one value as RowBinary. */
    void writeValue(int row, ByteSink out);

    int size();

    /** The memory that the values take, without spare capacity. */
    long usedBytes();

    /** Permutes the rows from {@code first} on in place: row {@code first + i} gets the value of {@code first + sources[i]}. */
    void reorder(int first, int[] sources, ByteSink scratch);

    /** The memory that the vector holds, spare capacity included. */
    long heldBytes();

    /** Empties the vector, and gives up its arrays. */
    void release();

    /** Makes room for this many times the present values, which saves growing there step by step. */
    void reserveFactor(double factor);

    void clear();

    /** Appends zero, the empty value, or NULL. */
    void addZero();
}
