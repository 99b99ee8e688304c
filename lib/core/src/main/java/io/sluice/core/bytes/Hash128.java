package io.sluice.core.bytes;

import java.io.IOException;

public record Hash128(long low, long high) {
    public static Hash128 read(ByteSource in) throws IOException {
        return new Hash128(in.readLong(), in.readLong());
    }

    public void write(ByteSink out) {
        out.writeLong(low);
        out.writeLong(high);
    }
}
