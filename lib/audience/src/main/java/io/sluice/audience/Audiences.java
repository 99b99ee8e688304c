package io.sluice.audience;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes tags and audiences. Each is a snapshot, which takes the place of any earlier one of its name at once. */
public record Audiences(Space space, Loading loading) {
    private static final int SLOTS = 10_000;

    /** @param newUsers how many ids were handed out meanwhile */
    public record Built(List<String> tags, long users, long newUsers) {}

    /**
     * @param declared the tags of a wide table, where each user has one row; empty for a long one
     * @param others how to hold the tags that only the rows name
     */
    public Built buildTags(Buckets rows, Map<String, Catalog.Detail> declared, Catalog.Detail others) {
        catalog().checkFree(Catalog.Kind.TAG, declared.keySet());
        long before = Dictionary.read(space).users();
        long version = load(rows, !declared.isEmpty());
        List<String> tags = declared.isEmpty()
                ? space.entry()
                        .values(
                                "SELECT DISTINCT value FROM %s WHERE version = %d AND tag = '' AND value != '' ORDER BY 1"
                                        .formatted(space.bitmaps().sql(), version))
                : List.copyOf(declared.keySet());
        long users = size(version);
        if (users == 0 || tags.isEmpty()) {
            throw new SluiceException("the input has no users or no tags; the tags stay as they were");
        }
        catalog()
                .publish(
                        tags.stream()
                                .map(tag -> new Catalog.Entry(
                                        Catalog.Kind.TAG, tag, version, declared.getOrDefault(tag, others), ""))
                                .toList(),
                        loading.access());
        return new Built(tags, users, Dictionary.read(space).users() - before);
    }

    /** Users that the dictionary lacks are added to it. Returns the audience's size. */
    public long save(String name, Members members, String source) {
        catalog().checkFree(Catalog.Kind.AUDIENCE, List.of(name));
        return publish(Map.of(name, load(members, false)), source).get(0);
    }

    /** Returns the audience's size. */
    public long save(String name, String expression) {
        catalog().checkFree(Catalog.Kind.AUDIENCE, List.of(name));
        return publish(
                        Map.of(
                                name,
                                store(Expression.compile(expression, catalog().current()))),
                        expression)
                .get(0);
    }

    /**
     * Saves a group for each weight. A user's group follows from the salt, the weights and the user alone, so it stays the
     * same however the audience changes.
     *
     * @return the groups' sizes, in the order of the weights
     */
    public List<Long> split(String expression, Map<String, Integer> weights, String salt) {
        catalog().checkFree(Catalog.Kind.AUDIENCE, weights.keySet());
        long total = weights.values().stream().mapToLong(Integer::longValue).sum();
        if (weights.size() < 2
                || weights.values().stream().anyMatch(weight -> weight < 1 || (long) weight * SLOTS < total)) {
            throw new SluiceException("a split needs two groups or more, each of at least one part in " + SLOTS);
        }
        Formula whole = Expression.compile(expression, catalog().current());
        Map<String, Long> versions = new LinkedHashMap<>();
        long before = 0;
        for (Map.Entry<String, Integer> group : weights.entrySet()) {
            String slot =
                    "sipHash64(%s, toUInt64(p * %d + bucket)) %% %d".formatted(Sql.literal(salt), Space.BUCKETS, SLOTS);
            String test = "%s BETWEEN %d AND %d"
                    .formatted(slot, before * SLOTS / total, (before + group.getValue()) * SLOTS / total - 1);
            versions.put(
                    group.getKey(),
                    store(whole.map(
                            bitmap -> "bitmapBuild(arrayFilter(p -> " + test + ", bitmapToArray(" + bitmap + ")))")));
            before += group.getValue();
        }
        return publish(versions, "a split of " + expression + " into " + weights + " by the salt " + salt);
    }

    /** The ids' load lies within that of the bitmaps, which commits only the uploads of the pass whose ids have committed. */
    private long load(Buckets rows, boolean unique) {
        long version = Catalog.newVersion();
        var unused = loading.load(space.bitmaps(), "", bitmaps -> {
            List<Buckets.Results> last = new ArrayList<>();
            Dictionary.extend(space, loading, (known, ids) -> {
                last.clear();
                last.addAll(rows.run(new Buckets.Job(ids, bitmaps, known, version, unique)));
                return last.stream().map(Buckets.Results::ids).toList();
            });
            return last.stream().map(Buckets.Results::bitmaps).toList();
        });
        space.sync(space.bitmaps(), loading.access());
        return version;
    }

    private long store(Formula formula) {
        long version = Catalog.newVersion();
        catalog()
                .writer()
                .execute("INSERT INTO %s SELECT %d, '', '', bucket, members FROM (%s)"
                        .formatted(
                                space.bitmaps().sql(),
                                version,
                                formula.perBucket(
                                        space,
                                        "bitmapOr(bitmapBuild(emptyArrayUInt32()), " + formula.bitmap()
                                                + ") AS members",
                                        "1")));
        space.sync(space.bitmaps(), loading.access());
        return version;
    }

    /** Counting also shows that every bucket has arrived. */
    private List<Long> publish(Map<String, Long> versions, String source) {
        List<Long> sizes = versions.values().stream().map(this::size).toList();
        catalog()
                .publish(
                        versions.entrySet().stream()
                                .map(own -> new Catalog.Entry(
                                        Catalog.Kind.AUDIENCE,
                                        own.getKey(),
                                        own.getValue(),
                                        new Catalog.Detail("", false, source),
                                        ""))
                                .toList(),
                        loading.access());
        return sizes;
    }

    private long size(long version) {
        return Long.parseLong(
                space.entry().value(new Questions(space).size(Formula.everyoneIn(Long.toString(version)))));
    }

    private Catalog catalog() {
        return new Catalog(space);
    }
}
