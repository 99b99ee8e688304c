package io.sluice.core.vector;

import static java.util.stream.Collectors.joining;

import io.sluice.core.type.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Named vectors of one length. */
public record Block(List<Column> columns, List<ColumnVector> vectors) {
    public static Block empty(List<Column> columns) {
        return new Block(
                columns,
                columns.stream().map(column -> ColumnVector.of(column.type())).toList());
    }

    public int rows() {
        return vectors.isEmpty() ? 0 : vectors.get(0).size();
    }

    public ScalarVector scalar(int index) {
        return (ScalarVector) vectors.get(index);
    }

    public List<ScalarVector> scalars() {
        return vectors.stream().map(ScalarVector.class::cast).toList();
    }

    public FixedVector fixed(int index) {
        return (FixedVector) vectors.get(index);
    }

    /** The position of a column, or -1. */
    public int indexOf(String name) {
        return columns.stream().map(Column::name).toList().indexOf(name);
    }

    /** The columns with one of these names, sharing their vectors. */
    public Block select(Set<String> names) {
        List<Integer> kept = IntStream.range(0, columns.size())
                .filter(index -> names.contains(columns.get(index).name()))
                .boxed()
                .toList();
        return new Block(
                kept.stream().map(columns::get).toList(),
                kept.stream().map(vectors::get).toList());
    }

    /** A copy of the rows {@code rows[from..to)}. */
    public Block gather(int[] rows, int from, int to) {
        Block copy = empty(columns);
        int[] listed = Arrays.copyOfRange(rows, from, to);
        for (int i = 0; i < vectors.size(); i++) {
            copy.vectors.get(i).addFrom(vectors.get(i), listed);
        }
        return copy;
    }

    /** The columns as a table's definition lists them. */
    public String structure() {
        return columns.stream().map(Column::sql).collect(joining(", "));
    }

    /** This block with a further column, or with another vector for one that it has. */
    public Block with(Column column, ColumnVector vector) {
        List<Column> allColumns = new ArrayList<>(columns);
        List<ColumnVector> allVectors = new ArrayList<>(vectors);
        int index = indexOf(column.name());
        if (index < 0) {
            allColumns.add(column);
            allVectors.add(vector);
        } else {
            allVectors.set(index, vector);
        }
        return new Block(allColumns, allVectors);
    }

    public ColumnVector vector(String name) {
        return vectors.get(indexOf(name));
    }

    public long usedBytes() {
        long bytes = 0;
        for (ColumnVector vector : vectors) {
            bytes += vector.usedBytes();
        }
        return bytes;
    }

    public long heldBytes() {
        long bytes = 0;
        for (ColumnVector vector : vectors) {
            bytes += vector.heldBytes();
        }
        return bytes;
    }

    public void clear() {
        vectors.forEach(ColumnVector::clear);
    }
}
