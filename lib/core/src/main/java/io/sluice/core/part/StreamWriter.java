package io.sluice.core.part;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.FileHasher;
import io.sluice.core.nativeformat.NativeWriter;
import io.sluice.core.vector.Block;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Writes the two files of a stream. {@code <name>.bin} is compressed blocks. {@code <name>.mrk2} has three u64 for
 * each granule: its block's offset in the file, its own offset in that block's raw bytes, and its rows; a last mark
 * with no rows points at the end.
 *
 * <p>A Compact part has one stream, {@code data}, in which each column of each granule starts a block. A mark in its
 * {@code .mrk3} has the two offsets for every column, and then the rows.
 */
final class StreamWriter {
    private static final int MIN_BLOCK_BYTES = 1 << 16;

    /** Encodes one granule of a stream. */
    interface GranuleEncoder {
        void encode(int granule, ByteSink out);
    }

    private final ByteSink raw = new ByteSink();
    private final ByteSink compressed = new ByteSink();
    private final ByteSink marks = new ByteSink();
    private final Set<String> written = new HashSet<>();
    private final PartOutput output;
    private final Selection partRows;
    private FileHasher rawHasher = new FileHasher();

    StreamWriter(PartOutput output, Selection partRows) {
        this.output = output;
        this.partRows = partRows;
    }

    void write(String name, Codec codec, GranuleEncoder encoder) throws IOException {
        begin(name);
        for (int granule = 0; granule < partRows.granules(); granule++) {
            mark(granule, raw.size());
            encoder.encode(granule, raw);
            if (raw.size() >= MIN_BLOCK_BYTES) {
                flush(codec);
            }
        }
        mark(partRows.granules(), raw.size());
        end(name, codec);
    }

    /** Writes a stream whose content belongs to no granule, so that every mark points at the same offset. */
    void writeShared(String name, Codec codec, ByteSink content, int markOffset) throws IOException {
        begin(name);
        for (int granule = 0; granule <= partRows.granules(); granule++) {
            mark(granule, markOffset);
        }
        raw.write(content.array(), 0, content.size());
        end(name, codec);
    }

    void writeCompact(Block block, List<Codec> codecs) throws IOException {
        begin("data");
        int[] bounds = partRows.bounds();
        for (int granule = 0; granule < partRows.granules(); granule++) {
            Block rows = block.gather(partRows.rows(), bounds[granule], bounds[granule + 1]);
            for (int i = 0; i < codecs.size(); i++) {
                markOffsets(0);
                byte[] values = NativeWriter.granule(
                        rows.columns().get(i).type(), rows.vectors().get(i));
                raw.write(values, 0, values.length);
                flush(codecs.get(i));
            }
            marks.writeLong(rows.rows());
        }
        codecs.forEach(codec -> markOffsets(0));
        marks.writeLong(0);
        output.end(rawHasher.digest());
        output.file("data.mrk3", marks);
    }

    boolean hasWritten(String name) {
        return written.contains(name);
    }

    private void begin(String name) throws IOException {
        written.add(name);
        output.begin(name + ".bin");
        rawHasher = new FileHasher();
        marks.clear();
    }

    private void markOffsets(int rawOffset) {
        marks.writeLong(output.position());
        marks.writeLong(rawOffset);
    }

    private void mark(int granule, int rawOffset) {
        markOffsets(rawOffset);
        marks.writeLong(
                granule == partRows.granules() ? 0 : partRows.bounds()[granule + 1] - partRows.bounds()[granule]);
    }

    private void flush(Codec codec) throws IOException {
        rawHasher.update(raw.array(), 0, raw.size());
        for (int at = 0; at < raw.size(); at += CompressedBlock.MAX_RAW_BYTES) {
            compressed.clear();
            CompressedBlock.write(
                    codec, raw.array(), at, Math.min(CompressedBlock.MAX_RAW_BYTES, raw.size() - at), compressed);
            output.write(compressed);
        }
        raw.clear();
    }

    private void end(String name, Codec codec) throws IOException {
        flush(codec);
        output.end(rawHasher.digest());
        output.file(name + ".mrk2", marks);
    }
}
