package io.sluice.core.part;

import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.StringVector;
import java.io.IOException;
import java.util.Arrays;

/**
 * Writes a column's streams. For a column {@code c}: values in {@code c}; NULL flags in {@code c.null}; the u64
 * lengths of arrays and maps in {@code c.size<depth>}; a map's keys and values in {@code c%2Ekeys} and
 * {@code c%2Evalues}.
 */
final class ColumnWriter {
    private final StreamWriter streams;
    private final Codec codec;

    ColumnWriter(StreamWriter streams, Codec codec) {
        this.streams = streams;
        this.codec = codec;
    }

    void write(String stream, ColumnVector vector, Selection selection, int depth) throws IOException {
        int[] rows = selection.rows();
        int[] bounds = selection.bounds();
        if (vector instanceof FixedVector fixed) {
            streams.write(stream, codec, (g, out) -> fixed.gather(rows, bounds[g], bounds[g + 1], out));
        } else if (vector instanceof StringVector strings) {
            streams.write(stream, codec, (g, out) -> strings.gather(rows, null, bounds[g], bounds[g + 1], out));
        } else if (vector instanceof NullableVector nullable) {
            write(stream + ".null", nullable.nulls(), selection, depth);
            write(stream, nullable.values(), selection, depth);
        } else if (vector instanceof DictionaryVector coded) {
            new DictionaryWriter(coded, selection).write(stream, streams, codec);
        } else {
            writeList(stream, (ListVector) vector, selection, depth);
        }
    }

    private void writeList(String stream, ListVector list, Selection selection, int depth) throws IOException {
        int count = selection.end() - selection.start();
        int[] starts = new int[count];
        int[] ends = new int[count];
        findElements(list.offsets(), selection, starts, ends);
        int[] bounds = Arrays.stream(selection.bounds())
                .map(bound -> bound - selection.start())
                .toArray();
        streams.write(stream + ".size" + depth, codec, (g, out) -> {
            for (int i = bounds[g]; i < bounds[g + 1]; i++) {
                out.writeLong(ends[i] - starts[i]);
            }
        });
        for (int i = 0; i < list.children().size(); i++) {
            String name = list.children().size() == 1 ? stream : stream + (i == 0 ? "%2Ekeys" : "%2Evalues");
            if (list.children().get(i) instanceof StringVector strings) {
                // A row's strings lie together, and are moved in one piece.
                streams.write(name, codec, (g, out) -> strings.gather(starts, ends, bounds[g], bounds[g + 1], out));
            } else {
                write(name, list.children().get(i), elements(starts, ends, bounds), depth + 1);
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
