package io.sluice.core.part;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.Digest;
import io.sluice.core.bytes.FileHasher;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Hashes each file on its way to the sink, and keeps the part's checksums. */
final class PartOutput {
    private final PartSink sink;
    private final Checksums checksums = new Checksums();
    private FileHasher hasher = new FileHasher();
    private String file = "";
    private long totalBytes;

    PartOutput(PartSink sink) {
        this.sink = sink;
    }

    void begin(String name) throws IOException {
        file = name;
        hasher = new FileHasher();
        sink.beginFile(name);
    }

    void write(ByteSink bytes) throws IOException {
        hasher.update(bytes.array(), 0, bytes.size());
        sink.write(bytes.array(), 0, bytes.size());
    }

    /** The size of the current file so far. */
    long position() {
        return hasher.sizeBytes();
    }

    /** @param raw the digest before compression, if the file is compressed */
    void end(@Nullable Digest raw) throws IOException {
        Digest stored = hasher.digest();
        sink.endFile(stored);
        totalBytes += stored.sizeBytes();
        if (!PartFiles.UNLISTED.contains(file)) {
            checksums.add(file, stored, raw);
        }
    }

    void file(String name, ByteSink content) throws IOException {
        begin(name);
        write(content);
        end(null);
    }

    void textFile(String name, String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        ByteSink content = new ByteSink();
        content.write(bytes, 0, bytes.length);
        file(name, content);
    }

    /** Writes the checksums, and returns the part's size in bytes. */
    long finish() throws IOException {
        file(Checksums.FILE, checksums.serialize());
        return totalBytes;
    }
}
