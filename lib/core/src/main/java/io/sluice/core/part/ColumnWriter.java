package io.sluice.core.part;

import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.type.DataType.LowCardinalityType;
import io.sluice.core.type.DataType.TupleType;
import io.sluice.core.vector.Coded;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.ScalarVector;
import io.sluice.core.vector.StringVector;
import io.sluice.core.vector.TupleVector;
import java.io.IOException;
import java.util.Arrays;
import java.util.IdentityHashMap;

/**
 * Writes a column's streams. For a column {@code c}: values in {@code c}; NULL flags in {@code c.null}; the u64
 * lengths of arrays and maps in {@code c.size<depth>}; a map's keys and values in {@code c%2Ekeys} and {@code c%2Evalues}; a tuple's elements in {@code c%2E<name>}. Arrays named {@code n.x} share {@code n.size0}.
 */
final class ColumnWriter {
    private final StreamWriter streams;
    private final Codec codec;
    private final IdentityHashMap<ColumnVector, Coded> dictionaries;

    /** @param dictionaries kept for all parts of one block */
    ColumnWriter(StreamWriter streams, Codec codec, IdentityHashMap<ColumnVector, Coded> dictionaries) {
        this.streams = streams;
        this.codec = codec;
        this.dictionaries = dictionaries;
    }

    void write(Column column, ColumnVector vector, Selection selection) throws IOException {
        String stream = PartFiles.escape(column.name());
        if (vector instanceof ListVector list) {
            writeList(
                    stream,
                    column.nestedGroup().map(PartFiles::escape).orElse(stream),
                    column.type(),
                    list,
                    selection,
                    0);
        } else {
            write(stream, column.type(), vector, selection, 0);
        }
    }

    private void write(String stream, DataType type, ColumnVector vector, Selection selection, int depth)
            throws IOException {
        int[] rows = selection.rows();
        int[] bounds = selection.bounds();
        if (type instanceof LowCardinalityType) {
            new DictionaryWriter(
                            dictionaries.computeIfAbsent(vector, unused -> Coded.of(type, (ScalarVector) vector)),
                            selection)
                    .write(stream, streams, codec);
        } else if (vector instanceof FixedVector fixed) {
            streams.write(stream, codec, (g, out) -> fixed.gather(rows, bounds[g], bounds[g + 1], out));
        } else if (vector instanceof StringVector strings) {
            streams.write(stream, codec, (g, out) -> strings.gather(rows, null, bounds[g], bounds[g + 1], out));
        } else if (vector instanceof NullableVector nullable) {
            write(stream + ".null", IntegerType.UINT8, nullable.nulls(), selection, depth);
            write(stream, type.unwrapped(), nullable.values(), selection, depth);
        } else if (vector instanceof TupleVector tuple) {
            for (int i = 0; i < tuple.children().size(); i++) {
                String element = stream
                        + PartFiles.escape("." + ((TupleType) type).names().get(i));
                write(element, type.children().get(i), tuple.children().get(i), selection, depth);
            }
        } else {
            writeList(stream, stream, type, (ListVector) vector, selection, depth);
        }
    }

    private void writeList(
            String stream, String sizesOwner, DataType type, ListVector list, Selection selection, int depth)
            throws IOException {
        int count = selection.end() - selection.start();
        int[] starts = new int[count];
        int[] ends = new int[count];
        findElements(list.offsets(), selection, starts, ends);
        int[] bounds = Arrays.stream(selection.bounds())
                .map(bound -> bound - selection.start())
                .toArray();
        if (sizesOwner.equals(stream) || !streams.hasWritten(sizesOwner + ".size0")) {
            streams.write(sizesOwner + ".size" + depth, codec, (g, out) -> {
                for (int i = bounds[g]; i < bounds[g + 1]; i++) {
                    out.writeLong(ends[i] - starts[i]);
                }
            });
        }
        for (int i = 0; i < list.children().size(); i++) {
            String name = list.children().size() == 1 ? stream : stream + (i == 0 ? "%2Ekeys" : "%2Evalues");
            if (list.children().get(i) instanceof StringVector strings) {
                // A row's strings lie together, and are moved in one piece.
                streams.write(name, codec, (g, out) -> strings.gather(starts, ends, bounds[g], bounds[g + 1], out));
            } else {
                write(name, type.children().get(i), list.children().get(i), elements(starts, ends, bounds), depth + 1);
            }
        }
    }

    private static void findElements(int[] offsets, Selection selection, int[] starts, int[] ends) {
        int[] rows = selection.rows();
        int first = selection.start();
        for (int i = 0; i < starts.length; i++) {
            starts[i] = offsets[rows[first + i]];
            ends[i] = offsets[rows[first + i] + 1];
        }
    }

    private static Selection elements(int[] starts, int[] ends, int[] rowBounds) {
        IntList elements = new IntList();
        int[] bounds = new int[rowBounds.length];
        for (int g = 1; g < bounds.length; g++) {
            for (int i = rowBounds[g - 1]; i < rowBounds[g]; i++) {
                for (int element = starts[i]; element < ends[i]; element++) {
                    elements.add(element);
                }
            }
            bounds[g] = elements.size();
        }
        return new Selection(elements.array(), bounds);
    }
}
