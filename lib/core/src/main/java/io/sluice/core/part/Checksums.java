package io.sluice.core.part;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import io.sluice.core.bytes.Digest;
import io.sluice.core.bytes.FileHasher;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * {@code checksums.txt}: a line that names version 4, then compressed blocks. They hold a varint count and, for each
 * file in name order, its name, its digest, and a byte that says whether the digest of its raw content follows.
 */
public final class Checksums {
    public static final String FILE = "checksums.txt";
    public static final int MAX_BYTES = 16 << 20;

    private static final byte[] HEADER = "checksums format version: 4\n".getBytes(UTF_8);

    private record Entry(Digest stored, @Nullable Digest raw) {}

    private final SortedMap<String, Entry> entries = new TreeMap<>();

    void add(String file, Digest stored, @Nullable Digest raw) {
        if (entries.put(file, new Entry(stored, raw)) != null) {
            throw new SluiceException("two columns would both be stored as " + file);
        }
    }

    /** The file again, for a part that has been given this content under this name. */
    public static byte[] with(byte[] file, String name, byte[] content) throws IOException {
        Checksums checksums = read(file);
        FileHasher hasher = new FileHasher();
        hasher.update(content, 0, content.length);
        checksums.entries.put(name, new Entry(hasher.digest(), null));
        return checksums.serialize().toByteArray();
    }

    ByteSink serialize() {
        ByteSink raw = new ByteSink();
        raw.writeVarint(entries.size());
        entries.forEach((file, entry) -> {
            raw.writeString(file);
            entry.stored().write(raw);
            Digest content = entry.raw();
            raw.writeByte(content == null ? 0 : 1);
            if (content != null) {
                content.write(raw);
            }
        });
        ByteSink out = new ByteSink();
        out.write(HEADER, 0, HEADER.length);
        for (int at = 0; at < raw.size(); at += CompressedBlock.MAX_RAW_BYTES) {
            CompressedBlock.write(
                    Codec.LZ4, raw.array(), at, Math.min(CompressedBlock.MAX_RAW_BYTES, raw.size() - at), out);
        }
        return out;
    }

    /** The digest of each listed file, as it is stored. */
    public static Map<String, Digest> parse(byte[] file) throws IOException {
        Map<String, Digest> digests = new TreeMap<>();
        read(file).entries.forEach((name, entry) -> digests.put(name, entry.stored()));
        return digests;
    }

    private static Checksums read(byte[] file) throws IOException {
        InputStream stream = new ByteArrayInputStream(file);
        if (!Arrays.equals(stream.readNBytes(HEADER.length), HEADER)) {
            throw new IOException(FILE + " is not of version 4");
        }
        ByteSource blocks = new ByteSource(stream);
        ByteSink raw = new ByteSink();
        while (!blocks.atEnd() && raw.size() < MAX_BYTES) {
            CompressedBlock.read(blocks, raw);
        }
        ByteSource in = new ByteSource(new ByteArrayInputStream(raw.array(), 0, raw.size()));
        Checksums checksums = new Checksums();
        for (int left = in.readCount(MAX_BYTES); left > 0; left--) {
            checksums.entries.put(
                    in.readString(PartFiles.MAX_NAME_BYTES),
                    new Entry(Digest.read(in), in.readByte() != 0 ? Digest.read(in) : null));
        }
        return checksums;
    }
}
