package io.sluice.doris.model;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.sql.TableName;
import io.sluice.doris.DorisSql;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * Tags and audiences in Doris: a BITMAP of user numbers for each value, and a table from numbers to ids. A number is
 * {@code bucket << 32 | position}, so a bucket's Roaring bitmap is carried over as it is.
 */
public record TagTables(TableName bitmaps) {
    public static final Map<String, String> DERIVED = Map.of("users", "bitmap_from_base64(users)");
    /** An empty BITMAP as base64: a type byte of zero. */
    public static final String NOBODY = "AA==";

    private static final int BITMAP64 = 4;

    public TableName ids() {
        return new TableName(bitmaps.database(), bitmaps.table() + "_ids");
    }

    /** Each name has a partition of its own, so an overwrite replaces it whole. */
    public List<String> statements(int replicas) {
        String properties =
                replicas == 0 ? "" : " PROPERTIES " + DorisSql.properties(Map.of("replication_num", replicas));
        return List.of(
                "CREATE TABLE IF NOT EXISTS " + DorisSql.table(ids())
                        + " (`number` BIGINT NOT NULL, `id` STRING NOT NULL) UNIQUE KEY (`number`) DISTRIBUTED BY HASH (`number`) BUCKETS 16"
                        + properties,
                "CREATE TABLE IF NOT EXISTS " + DorisSql.table(bitmaps)
                        + " (`name` VARCHAR(1000) NOT NULL, `value` VARCHAR(65533) NOT NULL, `users` BITMAP BITMAP_UNION NOT NULL)"
                        + " AGGREGATE KEY (`name`, `value`) AUTO PARTITION BY LIST (`name`) () DISTRIBUTED BY HASH (`value`) BUCKETS 1"
                        + properties);
    }

    public static long number(int bucket, long position) {
        return (long) bucket << 32 | position;
    }

    /** A BITMAP as base64: a type byte, a count of one, the high half of its numbers, and portable Roaring. */
    public static String bitmap(int bucket, byte[] roaring) {
        ByteSink bytes = new ByteSink();
        bytes.writeByte(BITMAP64);
        bytes.writeVarint(1);
        bytes.writeNumber(bucket, 4);
        bytes.write(roaring, 0, roaring.length);
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
}
