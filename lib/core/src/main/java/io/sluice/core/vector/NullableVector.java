package io.sluice.core.vector;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.type.DataType.IntegerType;

/** Values with NULLs among them. A value that is not NULL is appended straight to {@link #values}. */
public final class NullableVector implements ScalarVector {
    private final ScalarVector values;
    /** Ends after the last NULL until {@link #nulls} pads it. */
    private final FixedVector nulls = new FixedVector(IntegerType.UINT8);

    NullableVector(ScalarVector values) {
        this.values = values;
    }

    /** Holds a zero for each NULL. */
    public ScalarVector values() {
        return values;
    }

    /** A byte for each row: 1 for NULL. */
    public FixedVector nulls() {
        int missing = size() - nulls.data().size();
        if (missing > 0) {
            nulls.data().writeZeros(missing);
        }
        return nulls;
    }

    public boolean isNull(int row) {
        return row < nulls.data().size() && nulls.data().array()[row] != 0;
    }

    @Override
    public int compare(int rowA, int rowB) {
        return isNull(rowA) || isNull(rowB) ? Boolean.compare(isNull(rowA), isNull(rowB)) : values.compare(rowA, rowB);
    }

    @Override
    public void writeValue(int row, ByteSink out) {
        out.writeByte(isNull(row) ? 1 : 0);
        if (!isNull(row)) {
            values.writeValue(row, out);
        }
    }

    @Override
    public void addFrom(ColumnVector source, int row) {
        NullableVector other = (NullableVector) source;
        if (other.isNull(row)) {
            addZero();
        } else {
            values.addFrom(other.values, row);
        }
    }

    @Override
    public void addFrom(ColumnVector source, int[] rows) {
        NullableVector other = (NullableVector) source;
        nulls().addFrom(other.nulls(), rows);
        values.addFrom(other.values, rows);
    }

    @Override
    public void addZero() {
        (nulls.data().size() == values.size() ? nulls : nulls()).add(1);
        values.addZero();
    }

    @Override
    public int size() {
        return values.size();
    }

    @Override
    public long usedBytes() {
        return values.usedBytes() + size();
    }

    @Override
    public void reserveFactor(double factor) {
        values.reserveFactor(factor);
        nulls().reserveFactor(factor);
    }

    @Override
    public void reorder(int first, int[] sources, ByteSink scratch) {
        nulls().reorder(first, sources, scratch);
        values.reorder(first, sources, scratch);
    }

    @Override
    public long heldBytes() {
        return values.heldBytes() + nulls.heldBytes();
    }

    @Override
    public void release() {
        values.release();
        nulls.release();
    }

    @Override
    public void clear() {
        values.clear();
        nulls.clear();
    }
}
