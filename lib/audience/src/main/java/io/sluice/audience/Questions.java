package io.sluice.audience;

import io.sluice.core.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The SQL of each question, for the command line and for the views alike. Names and ids are given as SQL. */
public record Questions(Space space) {
    private static final String ALL_BUCKETS = "throwIf(count() != " + Space.BUCKETS + ", " + Formula.INCOMPLETE + ")";

    /** The statements that make the views, which take saved audiences by name. */
    static List<String> views(Space space) {
        Questions ask = new Questions(space);
        Catalog catalog = new Catalog(space);
        Function<String, Formula> saved =
                parameter -> Formula.everyoneIn(catalog.versionOf(Catalog.Kind.AUDIENCE, "{" + parameter + ":String}"));
        Formula audience = saved.apply("audience");
        return Map.of(
                        "size", ask.size(audience),
                        "breakdown",
                                ask.breakdown(
                                        audience, catalog.versionOf(Catalog.Kind.TAG, "{tag:String}"), "{tag:String}"),
                        "overlap", ask.overlap(saved.apply("a"), saved.apply("b")),
                        "contains", ask.contains(audience, "{id:String}"),
                        "members", ask.members(audience))
                .entrySet()
                .stream()
                .map(view -> "CREATE OR REPLACE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS %s"
                        .formatted(space.table(view.getKey()).sql(), view.getValue()))
                .toList();
    }

    public String size(Formula audience) {
        return "SELECT sum(n) + %s AS users FROM (%s)"
                .formatted(
                        ALL_BUCKETS,
                        audience.perBucket(space, "bitmapCardinality(" + audience.bitmap() + ") AS n", "1"));
    }

    public String breakdown(Formula audience, Catalog.Entry tag) {
        return breakdown(audience, Long.toString(tag.version()), Sql.literal(tag.name()));
    }

    public String overlap(Formula a, Formula b) {
        String counts = "bitmapCardinality(%s) AS x, bitmapCardinality(%s) AS y, bitmapAndCardinality(%1$s, %2$s) AS z"
                .formatted(a.bitmap(), b.bitmap());
        return "SELECT sum(x) AS a_users, sum(y) AS b_users, sum(z) + %s AS shared_users FROM (%s)"
                .formatted(ALL_BUCKETS, a.with("", b).perBucket(space, counts, "1"));
    }

    /** @param id as text */
    public String contains(Formula audience, String id) {
        String typed = "accurateCast(" + id + ", " + Sql.literal(space.layout().idType()) + ")";
        String bucket = "bucket = " + space.bucketOf(typed);
        String position = "(SELECT if(count() = 0, 4294967295, any(position)) FROM %s WHERE %s AND id = %s)"
                .formatted(space.ids().sql(), bucket, typed);
        return "SELECT toBool(max(found) + throwIf(count() != 1, %s)) AS member FROM (%s)"
                .formatted(
                        Formula.INCOMPLETE,
                        audience.perBucket(
                                space,
                                "bitmapContains(" + audience.bitmap() + ", toUInt32(assumeNotNull(" + position
                                        + "))) AS found",
                                bucket));
    }

    /** The original ids, in no order. Each bucket adds a number that is no id, by which the buckets are counted. */
    public String members(Formula audience) {
        String dense = "arrayPushBack(arrayMap(p -> toUInt64(p * %d + bucket), bitmapToArray(%s)), %d) AS ids"
                .formatted(Space.BUCKETS, audience.bitmap(), Long.MAX_VALUE);
        return """
            SELECT id FROM %s WHERE bitmapContains(
                (SELECT groupBitmapState(dense) FROM (%s) ARRAY JOIN ids AS dense HAVING NOT throwIf(countIf(dense = %d) != %d, %s)),
                toUInt64(position * %4$d + bucket))""".formatted(
                        space.ids().sql(),
                        audience.perBucket(space, dense, "1"),
                        Long.MAX_VALUE,
                        Space.BUCKETS,
                        Formula.INCOMPLETE);
    }

    /** NULL stands for the users without a value. */
    private String breakdown(Formula audience, String version, String tag) {
        // The inner rows are each value's, and under the empty tag those for "any value" and for the whole audience.
        return """
        SELECT pair.1 AS value, pair.2 AS users FROM (
            SELECT arrayPushBack(groupArrayIf((toNullable(name), n), own), (NULL, toUInt64(sumIf(n, whole) - sumIf(n, NOT own AND NOT whole)))) AS pairs
            FROM (
                SELECT tag != '' AS own, value AS name, tag = '' AND value = '' AS whole, count() AS buckets,
                    sum(if(whole, size, bitmapAndCardinality(bitmap, members))) AS n
                FROM %1$s AS stored JOIN (%2$s) AS audience ON stored.bucket = audience.bucket
                WHERE version = %3$s AND (tag = %4$s OR (tag = '' AND value IN ('', %4$s))) GROUP BY tag, value
                SETTINGS distributed_product_mode = 'local', query_plan_join_swap_table = 0)
            HAVING NOT throwIf(sumIf(buckets, whole) != %5$d, %6$s))
        ARRAY JOIN pairs AS pair WHERE users > 0 ORDER BY users DESC, value""".formatted(
                space.bitmaps().sql(),
                audience.perBucket(space, audience.bitmap() + " AS members, bitmapCardinality(members) AS size", "1"),
                version,
                tag,
                Space.BUCKETS,
                Formula.INCOMPLETE);
    }
}
