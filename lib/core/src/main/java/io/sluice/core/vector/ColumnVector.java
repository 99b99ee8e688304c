package io.sluice.core.vector;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.type.DataType;

public sealed interface ColumnVector permits ScalarVector, ListVector {
    /** Only LowCardinality(String) is held as codes; other LowCardinality types are held as plain values. */
    static ColumnVector of(DataType type) {
        if (!type.isScalar()) {
            return new ListVector(type.children().stream().map(ColumnVector::of).toList());
        }
        return ScalarVector.of(type);
    }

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
