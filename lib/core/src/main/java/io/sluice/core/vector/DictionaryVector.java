package io.sluice.core.vector;

import io.sluice.core.bytes.ByteSink;
import java.util.Arrays;

/** LowCardinality(String): a code for each row. Code 0 is the empty string, as in ClickHouse's dictionaries. */
public final class DictionaryVector implements ScalarVector {
    private static final byte[] EMPTY = {};

    private ByteDictionary dictionary = new ByteDictionary();
    private final IntList codes = new IntList();

    public DictionaryVector() {
        clear();
    }

    public StringVector keys() {
        return dictionary.entries();
    }

    public IntList codes() {
        return codes;
    }

    public void add(byte[] source, int from, int length) {
        codes.add(dictionary.code(source, from, length));
    }

    /** The code that a string of another vector has here. */
    public int codeOf(StringVector source, int row) {
        return dictionary.code(source.data().array(), source.start(row), source.end(row) - source.start(row));
    }

    /** Appends {@code source}'s value of each of the first {@code count} rows listed. */
    public void addAll(StringVector source, int[] rows, int count) {
        int[] codeOfRow = new int[source.size()];
        Arrays.setAll(codeOfRow, row -> codeOf(source, row));
        int first = codes.size();
        int[] target = codes.extend(count);
        for (int i = 0; i < count; i++) {
            target[first + i] = codeOfRow[rows[i]];
        }
    }

    @Override
    public int compare(int rowA, int rowB) {
        return codes.get(rowA) == codes.get(rowB) ? 0 : keys().compare(codes.get(rowA), codes.get(rowB));
    }

    @Override
    public void writeValue(int row, ByteSink out) {
        keys().writeValue(codes.get(row), out);
    }

    @Override
    public void addFrom(ColumnVector source, int row) {
        codes.add(
                source instanceof DictionaryVector other
                        ? codeOf(other.keys(), other.codes.get(row))
                        : codeOf((StringVector) source, row));
    }

    @Override
    public void addFrom(ColumnVector source, int[] rows) {
        DictionaryVector other = (DictionaryVector) source;
        // The codes plus one that the other's have here, unless so many would cost more than they save.
        int[] known = new int[Math.min(other.keys().size(), rows.length)];
        int first = codes.size();
        int[] target = codes.extend(rows.length);
        for (int i = 0; i < rows.length; i++) {
            int theirs = other.codes.get(rows[i]);
            int own = theirs < known.length && known[theirs] > 0 ? known[theirs] - 1 : codeOf(other.keys(), theirs);
            if (theirs < known.length) {
                known[theirs] = own + 1;
            }
            target[first + i] = own;
        }
    }

    @Override
    public void addZero() {
        codes.add(0);
    }

    @Override
    public int size() {
        return codes.size();
    }

    @Override
    public long usedBytes() {
        return 4L * size() + dictionary.usedBytes();
    }

    @Override
    public void reserveFactor(double factor) {
        codes.reserveFactor(factor);
    }

    @Override
    public void reorder(int first, int[] sources, ByteSink scratch) {
        codes.reorder(first, sources);
    }

    @Override
    public long heldBytes() {
        return codes.heldBytes() + dictionary.usedBytes();
    }

    @Override
    public void release() {
        codes.shrink(0);
        clear();
    }

    @Override
    public void clear() {
        codes.truncate(0);
        dictionary = new ByteDictionary();
        dictionary.code(EMPTY, 0, 0);
    }
}
