package io.sluice.core.vector;

import io.sluice.core.bytes.ByteSink;
import java.util.List;

/** Arrays, with one child vector of elements, or maps, with one of keys and one of values. */
public final class ListVector implements ColumnVector {
    private final List<ColumnVector> children;
    private final IntList offsets = new IntList();

    ListVector(List<ColumnVector> children) {
        this.children = children;
        offsets.add(0);
    }

    public List<ColumnVector> children() {
        return children;
    }

    /** Row {@code r} has the children's rows from {@code offsets[r]} up to {@code offsets[r + 1]}. */
    public int[] offsets() {
        return offsets.array();
    }

    /** Appends a row made of the children's next {@code length} rows. */
    public void add(int length) {
        offsets.add(Math.addExact(offsets.get(size()), length));
    }

    public int length(int row) {
        return offsets.get(row + 1) - offsets.get(row);
    }

    @Override
    public void addFrom(ColumnVector source, int row) {
        ListVector other = (ListVector) source;
        for (int i = 0; i < children.size(); i++) {
            for (int element = other.offsets.get(row); element < other.offsets.get(row + 1); element++) {
                children.get(i).addFrom(other.children.get(i), element);
            }
        }
        add(other.length(row));
    }

    @Override
    public void addFrom(ColumnVector source, int[] rows) {
        ListVector other = (ListVector) source;
        IntList elements = new IntList();
        for (int row : rows) {
            for (int element = other.offsets.get(row); element < other.offsets.get(row + 1); element++) {
                elements.add(element);
            }
            add(other.length(row));
        }
        int[] listed = elements.toArray();
        for (int i = 0; i < children.size(); i++) {
            children.get(i).addFrom(other.children.get(i), listed);
        }
    }

    @Override
    public void writeValue(int row, ByteSink out) {
        out.writeVarint(length(row));
        for (int element = offsets.get(row); element < offsets.get(row + 1); element++) {
            for (ColumnVector child : children) {
                child.writeValue(element, out);
            }
        }
    }

    @Override
    public void addZero() {
        add(0);
    }

    @Override
    public int size() {
        return offsets.size() - 1;
    }

    @Override
    public long usedBytes() {
        long bytes = 4L * size();
        for (ColumnVector child : children) {
            bytes += child.usedBytes();
        }
        return bytes;
    }

    @Override
    public void reserveFactor(double factor) {
        offsets.reserveFactor(factor);
        children.forEach(child -> child.reserveFactor(factor));
    }

    @Override
    public void reorder(int first, int[] sources, ByteSink scratch) {
        int[] old = offsets.reorderOffsets(first, sources);
        int[] elements = new int[old[sources.length] - old[0]];
        int at = 0;
        for (int source : sources) {
            for (int element = old[source]; element < old[source + 1]; element++) {
                elements[at++] = element - old[0];
            }
        }
        children.forEach(child -> child.reorder(old[0], elements, scratch));
    }

    @Override
    public long heldBytes() {
        long bytes = offsets.heldBytes();
        for (ColumnVector child : children) {
            bytes += child.heldBytes();
        }
        return bytes;
    }

    @Override
    public void release() {
        offsets.shrink(1);
        children.forEach(ColumnVector::release);
    }

    @Override
    public void clear() {
        offsets.truncate(1);
        children.forEach(ColumnVector::clear);
    }
}
