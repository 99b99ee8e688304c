package io.sluice.offload.store;

import io.sluice.analysis.Timeline;
import io.sluice.core.bytes.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * One column of a segment: a code for each row, in as few bytes as the largest needs. The commonest codes also have a
 * bitmap of their rows, which is all that most conditions read.
 */
public final class CodeColumn {
    private static final int MAX_BITMAPS = 16;

    private final byte[] data;
    private final int width;
    private final int mask;
    private final int[] indexedCodes;
    private final long[][] bitmaps;
    private final boolean fullyIndexed;

    /** @param alwaysIndex whether to keep bitmaps even if they do not cover every row */
    CodeColumn(int[] codes, boolean alwaysIndex) {
        int largest = 0;
        for (int code : codes) {
            largest = Math.max(largest, code);
        }
        width = Math.max(1, (39 - Integer.numberOfLeadingZeros(largest)) / 8);
        mask = -1 >>> (32 - 8 * width);
        data = new byte[Math.toIntExact((long) codes.length * width + 3)];
        for (int row = 0; row < codes.length; row++) {
            Bytes.putInt(data, row * width, codes[row]);
        }

        boolean index = alwaysIndex ? largest < 1 << 16 : largest < MAX_BITMAPS;
        int[] counts = new int[index ? largest + 1 : 0];
        for (int row = 0; index && row < codes.length; row++) {
            counts[codes[row]]++;
        }
        indexedCodes = IntStream.range(0, counts.length)
                .filter(code -> counts[code] > 0)
                .boxed()
                .sorted(Comparator.comparingInt(code -> -counts[code]))
                .limit(MAX_BITMAPS)
                .mapToInt(code -> code)
                .toArray();
        fullyIndexed = Arrays.stream(indexedCodes).map(code -> counts[code]).sum() == codes.length;
        bitmaps = new long[indexedCodes.length][Timeline.words(codes.length)];
        long[][] ofCode = new long[counts.length][];
        for (int i = 0; i < indexedCodes.length; i++) {
            ofCode[indexedCodes[i]] = bitmaps[i];
        }
        for (int row = 0; index && row < codes.length; row++) {
            if (ofCode[codes[row]] != null) {
                ofCode[codes[row]][row >>> 6] |= 1L << row;
            }
        }
    }

    public int code(int row) {
        return Bytes.getInt(data, row * width) & mask;
    }

    /**
     * The bitmaps whose union is the rows with an accepted code, unless some such code has none.
     *
     * @param accepted 1 or 0 for each code, of which {@code acceptedCount} are 1
     */
    public Optional<List<long[]>> bitmapsOf(byte[] accepted, int acceptedCount) {
        List<long[]> found = new ArrayList<>();
        for (int i = 0; i < indexedCodes.length; i++) {
            if (accepted[indexedCodes[i]] != 0) {
                found.add(bitmaps[i]);
            }
        }
        return fullyIndexed || found.size() == acceptedCount ? Optional.of(found) : Optional.empty();
    }

    long bytes() {
        return data.length
                + Arrays.stream(bitmaps).mapToLong(bitmap -> 8L * bitmap.length).sum();
    }
}
