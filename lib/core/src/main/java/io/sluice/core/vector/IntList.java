package io.sluice.core.vector;

import io.sluice.core.bytes.Bytes;
import java.util.Arrays;

/** A growing array of ints. */
public final class IntList {
    private int[] array = new int[16];
    private int size;

    public int[] array() {
        return array;
    }

    public int[] toArray() {
        return Arrays.copyOf(array(), size());
    }

    public int size() {
        return size;
    }

    public int get(int index) {
        return array[index];
    }

    public void add(int value) {
        reserve(1)[size++] = value;
    }

    /** Makes the list longer by {@code count} values, which the caller fills in the returned array. */
    public int[] extend(int count) {
        reserve(count);
        size += count;
        return array;
    }

    public void reserveFactor(double factor) {
        reserve((int) (size * (factor - 1)));
    }

    /** Truncates the list, and gives up its spare capacity. */
    public void shrink(int newSize) {
        array = Arrays.copyOf(array, newSize);
        size = newSize;
    }

    /** As {@link ColumnVector#reorder}. */
    void reorder(int first, int[] sources) {
        int[] old = Arrays.copyOfRange(array, first, first + sources.length);
        for (int i = 0; i < sources.length; i++) {
            array[first + i] = old[sources[i]];
        }
    }

    /** The same for the offsets of rows of varying length. Returns those rows' former offsets, and their end. */
    int[] reorderOffsets(int first, int[] sources) {
        int[] old = Arrays.copyOfRange(array, first, first + sources.length + 1);
        for (int i = 0, end = old[0]; i < sources.length; i++) {
            end += old[sources[i] + 1] - old[sources[i]];
            array[first + i + 1] = end;
        }
        return old;
    }

    public long heldBytes() {
        return 4L * array.length;
    }

    public void truncate(int newSize) {
        size = newSize;
    }

    private int[] reserve(int count) {
        if (count > array.length - size) {
            array = Arrays.copyOf(array, Bytes.grow(array.length, (long) size + count));
        }
        return array;
    }
}
