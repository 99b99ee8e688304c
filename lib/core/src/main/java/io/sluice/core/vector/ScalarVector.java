package io.sluice.core.vector;

import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.FixedType;
import io.sluice.core.type.DataType.LowCardinalityType;
import io.sluice.core.type.DataType.NullableType;
import io.sluice.core.type.DataType.StringType;

/** A vector of single values, which can be compared and copied one at a time. */
public sealed interface ScalarVector extends ColumnVector
        permits FixedVector, StringVector, DictionaryVector, NullableVector {
    static ScalarVector of(DataType type) {
        if (type instanceof FixedType fixed) {
            return new FixedVector(fixed);
        }
        if (type instanceof NullableType nullable) {
            return new NullableVector(of(nullable.inner()));
        }
        if (type instanceof LowCardinalityType low) {
            if (!(low.unwrapped() instanceof StringType)) {
                return of(low.inner());
            }
            return low.isNullable() ? new NullableVector(new DictionaryVector()) : new DictionaryVector();
        }
        if (type instanceof StringType) {
            return new StringVector();
        }
        throw new IllegalArgumentException(type.name() + " is not a scalar type");
    }

    /** Compares two rows as a sorting key does: NaN after all numbers, and NULL last. */
    int compare(int rowA, int rowB);
}
