package io.sluice.audience;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.ByteSource;
import io.sluice.core.sql.Sql;
import java.nio.ByteBuffer;
import org.roaringbitmap.RoaringBitmap;

/** Reads a space's current bitmaps and its ids, for another database. */
public record Export(Space space) {
    public interface BitmapReader {
        /** @param roaring positions, in the portable format */
        void read(byte[] value, int bucket, byte[] roaring);
    }

    public interface IdReader {
        void read(int bucket, long position, byte[] id);
    }

    /** An audience has one value, which is empty. */
    public void bitmaps(Catalog.Entry entry, BitmapReader reader) {
        String rows = entry.kind() == Catalog.Kind.TAG ? "tag = " + Sql.literal(entry.name()) : Formula.WHOLE_VERSION;
        // The rows of all users come along: there is one for each bucket unless the version has lost a shard.
        String sql = "SELECT %s, value, bucket, bitmap FROM %s WHERE version = %d AND (%s OR %1$s)"
                .formatted(Formula.WHOLE_VERSION, space.bitmaps().sql(), entry.version(), rows);
        int buckets = space.entry().read(sql, "RowBinary", stream -> {
            int whole = 0;
            for (ByteSource in = new ByteSource(stream); !in.atEnd(); ) {
                boolean everyone = in.readByte() != 0;
                byte[] value = in.readBytes(Integer.MAX_VALUE);
                int bucket = in.readByte();
                RoaringBitmap bitmap = States.read(in);
                whole += everyone ? 1 : 0;
                if (!everyone || entry.kind() == Catalog.Kind.AUDIENCE) {
                    ByteBuffer bytes = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
                    bitmap.serialize(bytes);
                    reader.read(value, bucket, bytes.array());
                }
            }
            return whole;
        });
        if (buckets != Space.BUCKETS) {
            throw new SluiceException("in " + space.bitmaps() + ": " + Formula.INCOMPLETE);
        }
    }

    /** Each id as text. */
    public void ids(IdReader reader) {
        var unused = space.entry()
                .read(
                        "SELECT bucket, position, toString(id) FROM "
                                + space.ids().sql(),
                        "RowBinary",
                        stream -> {
                            for (ByteSource in = new ByteSource(stream); !in.atEnd(); ) {
                                reader.read(in.readByte(), in.readNumber(4), in.readBytes(Integer.MAX_VALUE));
                            }
                            return true;
                        });
    }
}
