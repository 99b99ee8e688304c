package io.sluice.audience;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A set of users, as SQL that gives its bitmap in a query that groups the stored bitmaps by bucket.
 *
 * @param reads conditions for the rows that it needs
 * @param versions that it reads, each as SQL
 */
public record Formula(String bitmap, List<String> reads, List<String> versions) {
    static final String INCOMPLETE =
            "'bitmaps are missing; is a replica behind, or does the cluster need a rebalance?'";
    static final String WHOLE_VERSION = "tag = '' AND value = ''";

    /** @param rows a condition for the rows of that version whose bitmaps are united */
    static Formula union(String version, String rows) {
        String condition = "(version = " + version + " AND " + rows + ")";
        return new Formula(
                "groupBitmapOrStateIf(bitmap, ifNull(" + condition + ", 0))", List.of(condition), List.of(version));
    }

    static Formula everyoneIn(String version) {
        return union(version, WHOLE_VERSION);
    }

    /** Those with any value of a tag, which is given in SQL. */
    static Formula having(String version, String tag) {
        return union(version, "tag = '' AND value = " + tag);
    }

    /** @param function such as {@code bitmapAnd} */
    Formula with(String function, Formula other) {
        return new Formula(
                function + "(" + bitmap + ", " + other.bitmap + ")",
                Stream.concat(reads.stream(), other.reads.stream()).distinct().toList(),
                Stream.concat(versions.stream(), other.versions.stream())
                        .distinct()
                        .toList());
    }

    Formula map(UnaryOperator<String> change) {
        return new Formula(change.apply(bitmap), reads, versions);
    }

    /** A row for each bucket, worked out on its own shard. It fails if one of the versions is not there whole. */
    String perBucket(Space space, String columns, String buckets) {
        String all = "[" + String.join(", ", versions) + "]";
        return """
                SELECT bucket, %s FROM %s WHERE %s AND (%s OR (has(%s, version) AND %s)) GROUP BY bucket
                HAVING NOT throwIf(countIf(%6$s) != length(arrayDistinct(%5$s)), %7$s)
                SETTINGS optimize_skip_unused_shards = 1, optimize_distributed_group_by_sharding_key = 1""".formatted(
                columns, space.bitmaps().sql(), buckets, String.join(" OR ", reads), all, WHOLE_VERSION, INCOMPLETE);
    }
}
