package io.sluice.audience;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.ByteSource;
import java.util.Map;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/** One version of an audience, in memory. */
public final class Snapshot {
    private final RoaringBitmap[] buckets;

    private Snapshot(RoaringBitmap[] buckets) {
        this.buckets = buckets;
    }

    public static Snapshot read(Space space, long version) {
        String sql = "SELECT bucket, bitmap FROM %s WHERE version = %d AND %s"
                .formatted(space.bitmaps().sql(), version, Formula.WHOLE_VERSION);
        Map<Integer, RoaringBitmap> found = space.entry().read(sql, "RowBinary", stream -> {
            Map<Integer, RoaringBitmap> bitmaps = new TreeMap<>();
            for (ByteSource in = new ByteSource(stream); !in.atEnd(); ) {
                bitmaps.put(in.readByte(), States.read(in));
            }
            return bitmaps;
        });
        if (found.size() != Space.BUCKETS) {
            throw new SluiceException("in " + space.bitmaps() + ": " + Formula.INCOMPLETE);
        }
        return new Snapshot(found.values().toArray(RoaringBitmap[]::new));
    }

    /** @param dense -1 for a user who has no id */
    public boolean contains(long dense) {
        return dense >= 0 && buckets[(int) (dense % Space.BUCKETS)].contains((int) (dense / Space.BUCKETS));
    }
}
