package io.sluice.audience;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.roaringbitmap.RoaringBitmap;

/**
 * A {@code groupBitmap} state over UInt32: a byte for its kind, and then either a varint count of at most 32 values and
 * those, or a varint length and a Roaring bitmap in its portable format.
 */
final class States {
    private static final int SMALL = 0;
    private static final int LARGE = 1;
    private static final int MAX_SMALL = 32;

    private States() {}

    static void write(RoaringBitmap bitmap, ByteSink out) {
        if (bitmap.getLongCardinality() <= MAX_SMALL) {
            out.writeByte(SMALL);
            out.writeVarint(bitmap.getCardinality());
            bitmap.stream().forEach(value -> out.writeNumber(value, 4));
            return;
        }
        bitmap.runOptimize();
        int size = bitmap.serializedSizeInBytes();
        out.writeByte(LARGE);
        out.writeVarint(size);
        bitmap.serialize(ByteBuffer.wrap(out.reserve(size), out.size(), size));
        out.advance(size);
    }

    static RoaringBitmap read(ByteSource in) throws IOException {
        RoaringBitmap bitmap = new RoaringBitmap();
        if (in.readByte() == SMALL) {
            for (int left = in.readCount(MAX_SMALL); left > 0; left--) {
                bitmap.add((int) in.readNumber(4));
            }
        } else {
            bitmap.deserialize(ByteBuffer.wrap(in.readBytes(Integer.MAX_VALUE)));
        }
        return bitmap;
    }
}
