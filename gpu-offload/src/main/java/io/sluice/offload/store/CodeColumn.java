package io.sluice.offload.store;

import io.sluice.analysis.scan.Bits;
import io.sluice.core.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One column of a segment: a code for each row, in as few bytes as the largest needs. Small codes are also kept as bit
 * planes, in which a comparison takes a few operations for 64 rows.
 */
public final class CodeColumn {
    private static final int MAX_PLANES = 10;

    private final byte[] data;
    private final int width;
    private final int mask;
    private final long @Nullable [][] planes;
    private final boolean constantPerUser;

    CodeColumn(int[] codes, long[] userEnds, boolean withPlanes) {
        int union = 0;
        for (int code : codes) {
            union |= code;
        }
        constantPerUser = !varies(codes, userEnds);
        int bits = Integer.SIZE - Integer.numberOfLeadingZeros(union);
        width = Math.max(1, (bits + 7) / 8);
        mask = -1 >>> (32 - 8 * width);
        data = new byte[Math.toIntExact((long) userEnds.length * 64 * width + 8)];
        if (width == 1) {
            narrow(codes, 0, data);
        } else {
            for (int row = 0; row < codes.length; row++) {
                Bytes.putInt(data, row * width, codes[row]);
            }
        }
        planes = bits > MAX_PLANES || !withPlanes ? null : planes(codes, bits, userEnds.length);
    }

    static double bytesPerRow(long codes) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, codes - 1));
        return Math.max(1, Math.ceil(bits / 8.0)) + (bits > MAX_PLANES ? 0 : bits / 8.0);
    }

    void gather(int[] rows, int[] target, int at) {
        for (int i = 0; i < rows.length; i++) {
            target[at + i] = code(rows[i]);
        }
    }

    public int code(int row) {
        return Bytes.getInt(data, row * width) & mask;
    }

    /** Little-endian codes of {@link #width} bytes each. */
    public byte[] data() {
        return data;
    }

    public int width() {
        return width;
    }

    /** For each bit of the largest code, the rows that have it. */
    public long @Nullable [][] planes() {
        return planes;
    }

    public boolean constantPerUser() {
        return constantPerUser;
    }

    public long bytes() {
        return data.length
                + (planes == null
                        ? 0
                        : Arrays.stream(planes)
                                .mapToLong(plane -> 8L * plane.length)
                                .sum());
    }

    private static boolean varies(int[] codes, long[] userEnds) {
        for (int row = 1; row < codes.length; row++) {
            if (codes[row] != codes[row - 1] && !Bits.has(userEnds, row - 1)) {
                return true;
            }
        }
        return false;
    }

    private static long[][] planes(int[] codes, int bits, int words) {
        long[][] planes = new long[bits][words];
        byte[] bytes = new byte[64 * words];
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int bit = 0; bit < bits; bit++) {
            if (bit % 8 == 0) {
                narrow(codes, bit, bytes);
            }
            for (int word = 0; word < words; word++) {
                planes[bit][word] = Bits.pack(buffer, word << 6, bit % 8);
            }
        }
        return planes;
    }

    private static void narrow(int[] codes, int shift, byte[] bytes) {
        for (int row = 0; row < codes.length; row++) {
            bytes[row] = (byte) (codes[row] >>> shift);
        }
    }
}
