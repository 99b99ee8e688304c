package io.sluice.core.vector;

import io.sluice.core.bytes.ByteSink;
import java.util.List;

/** Tuples: a vector for each element, all of one length. */
public final class TupleVector implements ColumnVector {
    private final List<ColumnVector> children;

    TupleVector(List<ColumnVector> children) {
        this.children = children;
    }

    public List<ColumnVector> children() {
        return children;
    }

    @Override
    public void addFrom(ColumnVector source, int row) {
        for (int i = 0; i < children.size(); i++) {
            children.get(i).addFrom(((TupleVector) source).children.get(i), row);
        }
    }

    @Override
    public void addFrom(ColumnVector source, int[] rows) {
        for (int i = 0; i < children.size(); i++) {
            children.get(i).addFrom(((TupleVector) source).children.get(i), rows);
        }
    }

    @Override
    public void writeValue(int row, ByteSink out) {
        children.forEach(child -> child.writeValue(row, out));
    }

    @Override
    public void addZero() {
        children.forEach(ColumnVector::addZero);
    }

    @Override
    public int size() {
        return children.get(0).size();
    }

    @Override
    public long usedBytes() {
        return children.stream().mapToLong(ColumnVector::usedBytes).sum();
    }

    @Override
    public long heldBytes() {
        return children.stream().mapToLong(ColumnVector::heldBytes).sum();
    }

    @Override
    public void reorder(int first, int[] sources, ByteSink scratch) {
        children.forEach(child -> child.reorder(first, sources, scratch));
    }

    @Override
    public void reserveFactor(double factor) {
        children.forEach(child -> child.reserveFactor(factor));
    }

    @Override
    public void release() {
        children.forEach(ColumnVector::release);
    }

    @Override
    public void clear() {
        children.forEach(ColumnVector::clear);
    }
}
