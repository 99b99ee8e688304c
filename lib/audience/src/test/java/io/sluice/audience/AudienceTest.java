package io.sluice.audience;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.commit.Access;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Effort;
import io.sluice.core.fixture.Proxy;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.sql.Sql;
import io.sluice.core.vector.Block;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bitmaps against plain SQL over the same profiles. */
class AudienceTest {
    private static final Map<String, Catalog.Detail> TAGS = new TreeMap<>(Map.of(
            "age", new Catalog.Detail("Int64", false, ""),
            "brands", new Catalog.Detail("String", true, ""),
            "city", new Catalog.Detail("String", false, ""),
            "os", new Catalog.Detail("String", false, "")));

    /** Each with what it means in SQL. */
    private static final List<List<String>> LEAVES = List.of(
            List.of("os = 'ios'"),
            List.of("os != 'it\\'s'"),
            List.of("os = 'none'"),
            List.of("city IN ('c1', 'c2', 'c170')"),
            List.of("city NOT IN ('c0')"),
            List.of("city IS NULL"),
            List.of("city IS NOT NULL"),
            List.of("upper(city) LIKE 'C1%'"),
            List.of("age BETWEEN 9 AND 30"),
            List.of("age NOT BETWEEN 2 AND 70"),
            List.of("age < 10"),
            List.of("brands = 'b1'", "has(brands, 'b1')"),
            List.of("brands NOT IN ('b0', 'b2')", "NOT hasAny(brands, ['b0', 'b2'])"),
            List.of("brands IS NULL", "empty(brands)"),
            List.of("adults", "ifNull(age >= 18, 0)"),
            List.of("nobody", "0"));

    private static Cluster cluster;

    @BeforeAll
    static void start() {
        cluster = new Cluster(2);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UInt64 | sipHash64(number)                                   | 20000 | sandbox
            Int16  | toInt16(number - 100)                               | 300   | sandbox
            String | concat(repeat('ü', number % 20), toString(number))  | 3000  | ''
            UUID   | reinterpretAsUUID(sipHash128(number))               | 3000  | sandbox""")
    void everyQuestionAgreesWithSql(String type, String id, int users, String clusterName) {
        Audiences audiences = create(type, clusterName);
        Space space = audiences.space();
        String profiles = profiles(audiences, id, users, 0);
        audiences.save("adults", "age >= 18");
        assertThat(audiences.save("nobody", "os = 'none'")).isZero();
        Questions ask = new Questions(space);
        Map<String, Catalog.Entry> entries = new Catalog(space).current();
        for (int seed = 0; seed < Effort.seeds(8, 20); seed++) {
            List<String> both = expression(new Random(31L * seed + users), 3);
            Formula formula = Expression.compile(both.get(0), entries);
            String rows = " FROM " + profiles + " WHERE " + both.get(1);
            assertSame(ask.size(formula), "SELECT count()" + rows);
            if (seed % 4 == 0) {
                assertSame(ask.members(formula), "SELECT id" + rows);
                assertSame(
                        ask.breakdown(formula, entries.get("city")), "SELECT city, count()" + rows + " GROUP BY city");
                assertSame(
                        ask.breakdown(formula, entries.get("brands")),
                        "SELECT arrayJoin(if(empty(brands), [NULL], arrayDistinct(brands))) AS b, count()" + rows
                                + " GROUP BY b");
                for (ResultRow user : cluster.entry()
                        .query("SELECT id, toBool(ifNull(" + both.get(1) + ", 0)) FROM " + profiles + " LIMIT " + seed
                                + ", 2")) {
                    assertThat(cluster.entry().value(ask.contains(formula, Sql.literal(user.text(0)))))
                            .isEqualTo(user.text(1));
                }
            }
        }
        String db = space.database();
        audiences.save("ios", "os = 'ios'");
        assertSame("SELECT * FROM " + db + ".size(audience = 'adults')", "SELECT countIf(age >= 18) FROM " + profiles);
        assertSame(
                "SELECT * FROM " + db + ".members(audience = 'adults')",
                "SELECT id FROM " + profiles + " WHERE age >= 18");
        assertSame(
                "SELECT * FROM " + db + ".breakdown(audience = 'adults', tag = 'os')",
                "SELECT os, count() FROM " + profiles + " WHERE age >= 18 GROUP BY os");
        assertSame(
                "SELECT * FROM " + db + ".overlap(a = 'adults', b = 'ios')",
                "SELECT countIf(age >= 18), countIf(os = 'ios'), countIf(age >= 18 AND os = 'ios') FROM " + profiles);
        String member = cluster.entry().value("SELECT id FROM " + profiles + " WHERE os = 'ios' LIMIT 1");
        assertSame(
                "SELECT * FROM " + db + ".contains(audience = 'ios', id = " + Sql.literal(member) + ")", "SELECT true");
        assertSame(
                "SELECT * FROM " + db + ".contains(audience = 'nobody', id = " + Sql.literal(member) + ")",
                "SELECT false");
        assertThatThrownBy(() -> cluster.entry().value("SELECT * FROM " + db + ".size(audience = 'unknown')"))
                .hasMessageContaining("there is no such audience");
    }

    @Test
    void aMistakeInAnExpressionNamesItsCause() {
        Map<String, Catalog.Entry> entries = Map.of(
                "os", new Catalog.Entry(Catalog.Kind.TAG, "os", 1, TAGS.get("os"), ""),
                "buyers", new Catalog.Entry(Catalog.Kind.AUDIENCE, "buyers", 2, TAGS.get("os"), ""));
        Map.of(
                        "os = 'a' AND colour = 'red'",
                        "names no tag or audience; there are",
                        "os = buyers",
                        "names several",
                        "buyers = 1",
                        "stands by itself",
                        "os = 'a' AND",
                        "is empty",
                        "ifNull(os, 'a') = 'a'",
                        "write os IS NULL",
                        "os = value",
                        "there is no tag value",
                        "NOT ".repeat(200) + "buyers",
                        "nested")
                .forEach((text, message) -> assertThatThrownBy(() -> Expression.compile(text, entries))
                        .hasMessageContaining(message));
    }

    @Test
    void idsAreNeverHandedOutTwiceByWritersAtOnceOrByOneThatDies() {
        Audiences audiences = create("UInt32", "sandbox");
        Space space = audiences.space();
        assertThat(audiences.save("first", Members.of(space, "SELECT number FROM numbers(500)"), ""))
                .isEqualTo(500);
        String early = "SELECT * FROM " + space.ids() + " WHERE id < 500";
        List<String> before = lines(early);

        // This one has committed its ids, and dies before it has written them down.
        try (Proxy dying = new Proxy(request -> request.text().contains("VALUES ('ids'")
                ? new Proxy.Reply(400, "died")
                : request.forward(cluster.entry().url()))) {
            Space through = Space.open(cluster.entry().at(dying.url()), space.database());
            assertThatThrownBy(() -> new Audiences(through, audiences.loading())
                            .save("dead", Members.of(space, "SELECT number FROM numbers(700)"), ""))
                    .isInstanceOf(SluiceException.class);
        }
        assertThat(Parallel.map(
                        List.of(1, 2),
                        i -> audiences.save(
                                "job" + i, Members.of(space, "SELECT number FROM numbers(" + 400 * i + ", 600)"), "")))
                .containsOnly(600L);

        assertThat(lines(early)).isEqualTo(before);
        assertSame(
                "SELECT count(), uniqExact(id), uniqExact(bucket, position) FROM " + space.ids(),
                "SELECT 1400, 1400, 1400");
        assertSame("SELECT DISTINCT max(position) + 1 = count() FROM " + space.ids() + " GROUP BY bucket", "SELECT 1");
        assertSame(
                "SELECT * FROM " + space.database() + ".members(audience = 'job2')",
                "SELECT number FROM numbers(800, 600)");
        assertThatThrownBy(() -> Members.of(space, "SELECT -1")).isInstanceOf(SluiceException.class);
    }

    @Test
    void readersOfARebuildSeeTheOldTagOrTheNewAndSplitsStayPut() {
        Audiences audiences = create("UInt64", "sandbox");
        String db = audiences.space().database();
        String old = profiles(audiences, "number", 4000, 0);
        audiences.save("everyone", "os IS NOT NULL");
        Map<String, Integer> groups = new TreeMap<>(Map.of("a", 1, "b", 3));
        List<Long> sizes = audiences.split("everyone", groups, "spring");
        assertThat(sizes.get(0) + sizes.get(1)).isEqualTo(4000);
        assertThat(sizes.get(0)).isBetween(900L, 1100L);
        List<String> first = lines("SELECT * FROM " + db + ".members(audience = 'a')");

        String breakdown = "SELECT * FROM " + db + ".breakdown(audience = 'everyone', tag = 'city')";
        CompletableFuture<String> rebuild = Parallel.start(() -> profiles(audiences, "number", 6000, 1));
        Set<List<String>> seen = new HashSet<>();
        while (!rebuild.isDone()) {
            seen.add(lines(breakdown));
        }
        seen.add(lines(breakdown));
        assertThat(seen)
                .isEqualTo(Stream.of(old, Parallel.await(rebuild))
                        .map(table -> lines("SELECT city, count() FROM " + table + " WHERE id < 4000 GROUP BY city"))
                        .collect(toSet()));

        audiences.split("os IS NOT NULL", groups, "spring");
        assertThat(lines("SELECT * FROM " + db + ".members(audience = 'a') WHERE id < 4000"))
                .isEqualTo(first);
        cluster.nodes().get(1).execute("TRUNCATE " + db + ".bitmaps_local");
        assertThatThrownBy(() -> lines("SELECT * FROM " + db + ".size(audience = 'a')"))
                .hasMessageContaining("bitmaps are missing");
    }

    private static Audiences create(String idType, String clusterName) {
        ClickHouse entry = cluster.entry();
        return new Audiences(
                Space.create(entry, cluster.newDatabase(), idType, clusterName),
                new Loading(entry, new Access(entry.account(), Duration.ofSeconds(20), false), "sluice"));
    }

    /** Builds the tags of a new table, and returns its name. A few cities are large, and most have under 32 users in a bucket. */
    private static String profiles(Audiences audiences, String id, int users, int seed) {
        String table = audiences.space().database() + ".profiles" + seed;
        cluster.entry().execute("""
                CREATE TABLE %s ENGINE = MergeTree ORDER BY () AS WITH cityHash64(number, %d) AS h
                SELECT %s AS id, nullIf(toInt64(h %% 83), 82) AS age, arrayMap(i -> concat('b', toString(cityHash64(h, i) %% 5)), range(h %% 4)) AS brands,
                    if(h %% 11 = 0, NULL, concat('c', toString(toUInt8(pow(cityHash64(h) %% 1000 / 1000, 6) * 200)))) AS city, ['ios', 'it''s', ''][1 + h %% 7 %% 3] AS os
                FROM numbers(%d)""".formatted(table, seed, id, users));
        Members rows = new Members(audiences.space());
        Block block = Block.empty(Stream.concat(
                        Stream.of(audiences.space().idColumn()),
                        TAGS.entrySet().stream()
                                .map(tag -> Profiles.column(
                                        tag.getKey(),
                                        tag.getValue().type(),
                                        tag.getValue().several())))
                .toList());
        String casts = block.columns().stream()
                .map(column -> "CAST(" + column.name() + ", '" + column.type().name() + "')")
                .collect(joining(", "));
        rows.take(cluster.entry()
                .read("SELECT " + casts + " FROM " + table, "Native", in -> new NativeReader(in, block).readRest()));
        assertThat(audiences.buildTags(rows, TAGS, TAGS.get("os")).users()).isEqualTo(users);
        return table;
    }

    /** The expression, and the same in SQL. */
    private static List<String> expression(Random random, int depth) {
        int kind = depth == 0 ? 0 : random.nextInt(5);
        if (kind == 0) {
            List<String> leaf = LEAVES.get(random.nextInt(LEAVES.size()));
            return List.of(leaf.get(0), "(" + leaf.get(leaf.size() - 1) + ")");
        }
        List<String> left = expression(random, depth - 1);
        List<String> right = expression(random, depth - 1);
        String form = List.of("NOT (%s)", "(%s AND %s)", "(%s OR %s)", "(NOT %s AND %s OR %1$s)")
                .get(kind - 1);
        return IntStream.range(0, 2)
                .mapToObj(i -> "(" + form.formatted(i == 0 ? left.get(0) : "(" + left.get(1) + ")", right.get(i)) + ")")
                .toList();
    }

    private static void assertSame(String actual, String expected) {
        assertThat(lines(actual)).as(expected).isEqualTo(lines(expected));
    }

    private static List<String> lines(String sql) {
        return cluster.entry()
                .read(sql, "TabSeparated", in -> new String(in.readAllBytes(), UTF_8))
                .lines()
                .sorted()
                .toList();
    }
}
