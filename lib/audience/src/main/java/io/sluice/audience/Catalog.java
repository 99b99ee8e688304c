package io.sluice.audience;

import static java.util.stream.Collectors.joining;

import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.commit.Access;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.io.Serializable;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Which version of each tag and audience is current. Rows are only added, and a name's latest counts. A version's bitmaps
 * are all in place before it is named here, so one INSERT changes what every reader sees.
 */
public record Catalog(Space space) {
    /** A reader that began with a version has this long to finish. */
    private static final Duration GRACE = Duration.ofHours(1);

    /** Bitmaps that were never named are those of a job that died, once they are this old. */
    private static final Duration ABANDONED = Duration.ofDays(7);

    private static final int RANDOM_BITS = 20;

    public enum Kind {
        TAG,
        AUDIENCE;

        String sql() {
            return Sql.literal(name().toLowerCase(Locale.ROOT));
        }
    }

    /**
     * @param type of a tag's values, which are stored as text
     * @param several whether a user has any number of a tag's values, rather than one or NULL
     * @param source what an audience was made from
     */
    public record Detail(String type, boolean several, String source) implements Serializable {}

    public record Entry(Kind kind, String name, long version, Detail detail, String time) {}

    /** Its high bits are the time. */
    static long newVersion() {
        return System.currentTimeMillis() << RANDOM_BITS | new SecureRandom().nextInt(1 << RANDOM_BITS);
    }

    /** By name. */
    public Map<String, Entry> current() {
        Map<String, Entry> entries = new TreeMap<>();
        for (ResultRow row : space.entry()
                .query("SELECT kind, name, version, detail, toDateTime(time) FROM "
                        + space.catalog().sql() + " WHERE kind != 'ids' ORDER BY time DESC LIMIT 1 BY name")) {
            if (row.number(2) != 0) {
                entries.put(
                        row.text(1),
                        new Entry(
                                Kind.valueOf(row.text(0).toUpperCase(Locale.ROOT)),
                                row.text(1),
                                row.number(2),
                                Json.read(row.text(3), Detail.class),
                                row.text(4)));
            }
        }
        return entries;
    }

    public static Entry require(Map<String, Entry> entries, Kind kind, String name) {
        Entry entry = entries.get(name);
        if (entry == null || entry.kind != kind) {
            throw new SluiceException(
                    "there is no " + kind.name().toLowerCase(Locale.ROOT) + " " + name + "; there are "
                            + entries.values().stream()
                                    .filter(other -> other.kind == kind)
                                    .map(Entry::name)
                                    .limit(50)
                                    .toList());
        }
        return entry;
    }

    public void drop(String name, Access access) {
        Entry entry = Optional.ofNullable(current().get(name))
                .orElseThrow(() -> new SluiceException("there is no tag or audience " + name));
        add(List.of(new Entry(entry.kind, name, 0, entry.detail, "")), access);
    }

    /** Tags and audiences are named alike in expressions. */
    void checkFree(Kind kind, Collection<String> names) {
        Map<String, Entry> entries = current();
        for (String name : names) {
            if (name.isEmpty() || (kind == Kind.AUDIENCE && !name.matches("[\\p{L}_][\\p{L}\\p{N}_]{0,199}"))) {
                throw new SluiceException(
                        "'" + name + "' is no name; an audience's has letters, digits and _, and starts with no digit");
            }
            if (entries.containsKey(name) && entries.get(name).kind != kind) {
                throw new SluiceException(
                        name + " is already the name of " + (kind == Kind.TAG ? "an audience" : "a tag"));
            }
        }
    }

    void publish(List<Entry> entries, Access access) {
        checkFree(entries.get(0).kind, entries.stream().map(Entry::name).toList());
        add(entries, access);
    }

    /** A subquery for the current version of a name, which is given in SQL. */
    String versionOf(Kind kind, String name) {
        return "(SELECT v + throwIf(v = 0, 'there is no such %s') FROM (SELECT argMax(if(kind = %s, version, 0), time) AS v FROM %s WHERE kind != 'ids' AND name = %s))"
                .formatted(
                        kind.name().toLowerCase(Locale.ROOT),
                        kind.sql(),
                        space.catalog().sql(),
                        name);
    }

    void insert(List<List<Object>> rows, Access access) {
        String values = rows.stream()
                .map(row -> row.stream()
                        .map(cell -> cell instanceof String text ? Sql.literal(text) : cell.toString())
                        .collect(joining(", ", "(", ")")))
                .collect(joining(", "));
        writer().execute("INSERT INTO " + space.catalog().sql() + " (kind, name, version, detail) VALUES " + values);
        space.sync(space.catalog(), access);
    }

    ClickHouse writer() {
        return space.entry().with("distributed_foreground_insert", 1).with("async_insert", 0);
    }

    private void add(List<Entry> entries, Access access) {
        insert(
                entries.stream()
                        .map(entry -> List.<Object>of(
                                entry.kind.name().toLowerCase(Locale.ROOT),
                                entry.name,
                                entry.version,
                                Json.write(entry.detail)))
                        .toList(),
                access);
        sweep();
    }

    /** Deletes the versions that no reader can still be using. */
    private void sweep() {
        String named = "SELECT version FROM " + space.catalog().sql() + " WHERE kind != 'ids'";
        String recent = "time > now64() - " + GRACE.toSeconds();
        Set<String> known = Set.copyOf(space.entry().values(named));
        Set<String> kept = Set.copyOf(space.entry()
                .values("%1$s AND %2$s UNION ALL (%1$s AND NOT (%2$s) ORDER BY time DESC LIMIT 1 BY name)"
                        .formatted(named, recent)));
        TableName local = space.local(space.bitmaps());
        Parallel.forEach(space.nodes(), node -> {
            for (String version :
                    node.values("SELECT DISTINCT partition FROM system.parts WHERE active AND rows > 0 AND "
                            + local.matches("table"))) {
                boolean old =
                        System.currentTimeMillis() - (Long.parseLong(version) >>> RANDOM_BITS) > ABANDONED.toMillis();
                if (!kept.contains(version) && (known.contains(version) || old)) {
                    node.with("max_partition_size_to_drop", 0)
                            .execute("ALTER TABLE " + local.sql() + " DROP PARTITION " + version);
                }
            }
        });
    }
}
