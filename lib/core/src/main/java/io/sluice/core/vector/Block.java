package io.sluice.core.vector;

import io.sluice.core.type.Column;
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
