package io.sluice.core.part;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.StringVector;
import java.io.IOException;

/**
 * Writes a column's streams. For a column {@code c}: values in {@code c}; NULL flags in {@code c.null}; the u64
 * lengths of arrays and maps in {@code c.size<depth>}; a map's keys and values in {@code c%2Ekeys} and
 * {@code c%2Evalues}.
 */
final class ColumnWriter {
    private final StreamWriter streams;
    private final Codec codec;
    private final IntList scratch = new IntList();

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
            streams.write(stream, codec, (g, out) -> strings.gather(rows, bounds[g], bounds[g + 1], out, scratch));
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
        IntList elements = new IntList();
        int[] bounds = new int[selection.granules() + 1];
        streams.write(stream + ".size" + depth, codec, (g, out) -> {
            expand(
                    list.offsets(),
                    selection.rows(),
                    selection.bounds()[g],
                    selection.bounds()[g + 1],
                    out,
                    elements);
            bounds[g + 1] = elements.size();
        });
        Selection inner = new Selection(elements.array(), bounds);
        if (list.children().size() == 1) {
            write(stream, list.children().get(0), inner, depth + 1);
        } else {
            write(stream + "%2Ekeys", list.children().get(0), inner, depth + 1);
            write(stream + "%2Evalues", list.children().get(1), inner, depth + 1);
        }
    }

    /** Writes the rows' lengths, and lists their elements. */
    private void expand(int[] offsets, int[] rows, int from, int to, ByteSink out, IntList elements) {
        int count = to - from;
        scratch.truncate(0);
        int[] starts = scratch.extend(count);
        byte[] lengths = out.reserve(8L * count);
        int base = out.size();
        int total = 0;
        for (int i = 0; i < count; i++) {
            starts[i] = offsets[rows[from + i]];
            int length = offsets[rows[from + i] + 1] - starts[i];
            Bytes.putLong(lengths, base + 8 * i, length);
            total += length;
        }
        out.advance(8 * count);
        int at = elements.size();
        int[] target = elements.extend(total);
        for (int i = 0; i < count; i++) {
            int end = starts[i] + Bytes.getInt(lengths, base + 8 * i);
            for (int element = starts[i]; element < end; element++) {
                target[at++] = element;
            }
        }
    }
}
