package io.sluice.core.bytes;

import java.io.IOException;

/** A file's size and hash. */
public record Digest(long sizeBytes, Hash128 hash) {
    public static Digest read(ByteSource in) throws IOException {
        return new Digest(in.readVarint(), Hash128.read(in));
    }

    public void write(ByteSink out) {
        out.writeVarint(sizeBytes);
        hash.write(out);
    }
}
