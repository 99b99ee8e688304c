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
        Formula values = Formula.union(version, "tag = " + tag);
        Formula having = Formula.having(version, tag);
        String counts = """
                arrayPushBack(groupArrayIf(value, %1$s), NULL) AS names,
                arrayPushBack(arrayMap(own -> bitmapAndCardinality(own, %2$s), groupArrayIf(bitmap, %1$s)), bitmapAndnotCardinality(%2$s, %3$s)) AS counts""".formatted(values.reads().get(0), audience.bitmap(), having.bitmap());
        return """
                SELECT name AS value, n AS users FROM (SELECT sumMap(arrayMap(name -> ifNull(concat('v', name), ''), names), counts) AS sums FROM (%s) HAVING NOT %s)
                ARRAY JOIN arrayMap(name -> if(name = '', NULL, substring(name, 2)), sums.1) AS name, sums.2 AS n ORDER BY users DESC, value""".formatted(audience.with("", values).with("", having).perBucket(space, counts, "1"), ALL_BUCKETS);
    }
}
