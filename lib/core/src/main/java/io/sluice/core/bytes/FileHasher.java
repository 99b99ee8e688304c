package io.sluice.core.bytes;

/** The hash that ClickHouse keeps of a file: CityHash over chunks of 2048 bytes, each seeded with the last result. */
public final class FileHasher {
    private static final int CHUNK_BYTES = 2048;

    private final byte[] pending = new byte[CHUNK_BYTES];
    private Hash128 state = new Hash128(0, 0);
    private long sizeBytes;

    public void update(byte[] data, int from, int length) {
        int held = (int) (sizeBytes % CHUNK_BYTES);
        sizeBytes += length;
        int at = from;
        int end = from + length;
        if (held > 0) {
            int taken = Math.min(length, CHUNK_BYTES - held);
            System.arraycopy(data, at, pending, held, taken);
            if (held + taken < CHUNK_BYTES) {
                return;
            }
            state = chain(pending, 0, CHUNK_BYTES);
            at += taken;
        }
        for (; end - at >= CHUNK_BYTES; at += CHUNK_BYTES) {
            state = chain(data, at, CHUNK_BYTES);
        }
        System.arraycopy(data, at, pending, 0, end - at);
    }

    public long sizeBytes() {
        return sizeBytes;
    }

    public Digest digest() {
        int held = (int) (sizeBytes % CHUNK_BYTES);
        return new Digest(sizeBytes, held == 0 ? state : chain(pending, 0, held));
    }

    private Hash128 chain(byte[] data, int from, int length) {
        return CityHash.hash(data, from, length, state.low(), state.high());
    }
}
