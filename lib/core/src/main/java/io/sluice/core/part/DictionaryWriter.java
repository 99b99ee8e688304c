package io.sluice.core.part;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.nativeformat.LowCardinalityFormat;
import io.sluice.core.vector.Coded;
import io.sluice.core.vector.IntList;
import java.io.IOException;

/**
 * Writes a column in the {@link LowCardinalityFormat}. {@code c.dict} holds the version and, if the
 * part has few enough keys, a u64 count and those keys; {@code c} has a run for each granule that has values. With
 * more keys each run brings its own. A part holds no key of another part's rows.
 */
final class DictionaryWriter {
    /** The engine's own default for the size of a shared dictionary. */
    private static final int MAX_SHARED_KEYS = 8192;

    private final Coded vector;
    private final Selection selection;
    private final int[] indexes;
    /** The codes in use, by index. The reserved ones must come first, used or not. */
    private final IntList used = new IntList();
    /** For a code in use, its index plus one. */
    private final int[] indexOfCode;

    DictionaryWriter(Coded vector, Selection selection) {
        this.vector = vector;
        this.selection = selection;
        this.indexes = new int[selection.end() - selection.start()];
        this.indexOfCode = new int[vector.keys().size()];
    }

    void write(String stream, StreamWriter streams, Codec codec) throws IOException {
        renumber(selection.start(), selection.end());
        boolean shared = used.size() <= MAX_SHARED_KEYS;
        ByteSink dictionary = new ByteSink();
        dictionary.writeLong(LowCardinalityFormat.VERSION);
        if (shared) {
            writeKeys(dictionary);
        }
        streams.writeShared(stream + ".dict", codec, dictionary, Long.BYTES);
        streams.write(
                stream,
                codec,
                (g, out) -> writeRun(selection.bounds()[g], selection.bounds()[g + 1], shared, out));
    }

    private void writeRun(int from, int to, boolean shared, ByteSink out) {
        if (from == to) {
            return;
        }
        if (!shared) {
            renumber(from, to);
        }
        long flags = LowCardinalityFormat.flags(
                shared ? LowCardinalityFormat.SHARED_KEYS : LowCardinalityFormat.OWN_KEYS, used.size());
        out.writeLong(flags);
        if (!shared) {
            writeKeys(out);
        }
        LowCardinalityFormat.writeIndexes(indexes, from - selection.start(), to - selection.start(), flags, out);
    }

    private void writeKeys(ByteSink out) {
        out.writeLong(used.size());
        for (int i = 0; i < used.size(); i++) {
            vector.keys().writeValue(used.get(i), out);
        }
    }

    /** Gives these rows indexes into a fresh dictionary of only their keys. */
    private void renumber(int from, int to) {
        for (int i = 0; i < used.size(); i++) {
            indexOfCode[used.get(i)] = 0;
        }
        used.truncate(0);
        for (int code = 0; code < vector.reserved(); code++) {
            used.add(code);
            indexOfCode[code] = code + 1;
        }
        int[] codes = vector.codes();
        int[] rows = selection.rows();
        int base = selection.start();
        for (int i = from; i < to; i++) {
            indexes[i - base] = codes[rows[i]];
        }
        for (int i = from - base; i < to - base; i++) {
            int code = indexes[i];
            if (indexOfCode[code] == 0) {
                used.add(code);
                indexOfCode[code] = used.size();
            }
            indexes[i] = indexOfCode[code] - 1;
        }
    }
}
