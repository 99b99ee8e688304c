package io.sluice.cli.workload;

import static java.util.stream.Collectors.toMap;

import io.sluice.audience.Audiences;
import io.sluice.audience.Catalog;
import io.sluice.audience.Expression;
import io.sluice.audience.Loading;
import io.sluice.audience.Members;
import io.sluice.audience.Questions;
import io.sluice.audience.Space;
import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.cli.local.LocalSpark;
import io.sluice.command.TagOptions;
import io.sluice.command.Timing;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.commit.Access;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tags and audiences beside the engine's own SQL over the wide table of profiles. */
public final class AudienceRace {
    private static final int FILES = 8;

    /** The table of a row for each user and tag is made of one user in so many. */
    private static final int SAMPLE = 16;

    private static final int WARM_UP = 3;
    private static final long BILLION = 1_000_000_000;
    private static final List<String> TAGS =
            List.of("os", "gender", "paid", "level", "language", "channel", "country", "age", "city", "brands");

    /** @param peer the engine's figure, or for the funnel that without an audience */
    public record Result(String name, String unit, double peer, double sluice) {}

    private final Workload events;
    private final ClickHouse node;
    private final long users;
    private final int queries;
    private final Consumer<String> notes;

    /** @param events for the funnel; it has one shard */
    public AudienceRace(Workload events, long users, int queries, Consumer<String> notes) {
        this.events = events;
        this.node = Workload.inserter(events.entry());
        this.users = users;
        this.queries = queries;
        this.notes = notes;
    }

    public List<Result> run() throws IOException, InterruptedException {
        Space space = Space.create(node, "audiences", "UInt64", Sandbox.CLUSTER);
        Path files = generate();
        TagOptions.Summary first = build(files);
        events.awaitMerges();
        double bitmapBytes = bytes("audiences", "bitmaps_local");
        notes.accept(String.format(
                Locale.ROOT,
                "The first build, which also hands out %,d ids, took %.1f s.",
                first.newUsers(),
                first.time().wallSeconds()));
        double rebuild = build(files).time().wallSeconds();
        events.awaitMerges();
        double rowBytes = rowPerTagBytes();
        List<Result> results = new ArrayList<>(questions(space));
        results.addAll(List.of(
                new Result("build", "s", buildByEngine(), rebuild),
                new Result("storage, bitmaps", "MB", rowBytes / 1e6, bitmapBytes / 1e6),
                new Result(
                        "storage, with the ids",
                        "MB",
                        rowBytes / 1e6,
                        (bitmapBytes + bytes("audiences", "ids_local")) / 1e6)));
        countBillion(space);
        results.addAll(funnels());
        return results;
    }

    private Path generate() throws IOException {
        System.err.println("Generating the profiles");
        node.execute("CREATE DATABASE wide");
        node.with("param_users", users).with("param_seed", events.seed()).execute(Workload.resource("profiles.sql"));
        Path files = Files.createDirectories(events.sandbox().directory().resolve("profiles"));
        for (int i = 0; i < FILES; i++) {
            Path file = files.resolve(i + ".parquet");
            node.read(
                    "SELECT * FROM wide.profiles WHERE intDiv(id, %d) = %d".formatted(Long.MAX_VALUE / FILES + 1, i),
                    "Parquet",
                    in -> Files.copy(in, file));
        }
        events.awaitMerges();
        return files;
    }

    private TagOptions.Summary build(Path files) throws IOException, InterruptedException {
        System.err.println("Building the tags");
        return LocalSpark.bundled()
                .ask(
                        events.entry(),
                        LocalSpark.LOAD_MAIN,
                        List.of("audience", "tags", "--json", "--id-column=id", files.toString()),
                        TagOptions.Summary.class);
    }

    /** The join is done once, and each tag is then grouped by its own column. */
    private double buildByEngine() {
        System.err.println("Building the tags with groupBitmapState");
        node.execute("CREATE TABLE wide.bitmaps AS audiences.bitmaps_local");
        Supplier<Timing> clock = Timing.start();
        node.execute(
                "CREATE TABLE wide.dense ENGINE = MergeTree ORDER BY () AS SELECT * EXCEPT id FROM wide.profiles JOIN audiences.ids_local USING id");
        for (String tag : TAGS) {
            node.execute(
                    "INSERT INTO wide.bitmaps SELECT 1, '%s', toString(v), bucket, state FROM (SELECT %s AS v, bucket, groupBitmapState(position) AS state FROM wide.dense GROUP BY v, bucket)"
                            .formatted(tag, each(tag)));
        }
        double seconds = clock.get().wallSeconds();
        String sizes =
                "SELECT tag, value, sum(bitmapCardinality(bitmap)) FROM %s WHERE tag != '' AND version = (SELECT max(version) FROM %1$s) GROUP BY 1, 2 ORDER BY 1, 2";
        check(node.query(sizes.formatted("wide.bitmaps")), node.query(sizes.formatted("audiences.bitmaps_local")));
        node.execute("DROP DATABASE wide SYNC SETTINGS max_table_size_to_drop = 0");
        return seconds;
    }

    private double rowPerTagBytes() {
        node.execute(
                "CREATE TABLE wide.pairs (tag LowCardinality(String), value LowCardinality(String), id UInt64) ENGINE = MergeTree ORDER BY (tag, value, id)");
        TAGS.forEach(tag ->
                node.execute("INSERT INTO wide.pairs SELECT '%s', toString(%s), id FROM wide.profiles WHERE id < %d"
                        .formatted(tag, each(tag), Long.MAX_VALUE / SAMPLE)));
        events.awaitMerges();
        return SAMPLE * bytes("wide", "pairs");
    }

    /** Each query has new bounds. The catalog is read for each, as the command does. */
    private List<Result> questions(Space space) {
        Questions ask = new Questions(space);
        IntFunction<String> who =
                i -> "os = 'ios' AND city IN ('city %d', 'city %d', 'city %d') AND age BETWEEN %d AND %d"
                        .formatted(i, i + 7, i + 30, 18 + i % 20, 29 + i % 20);
        return List.of(
                race(
                        "three-tag count",
                        i -> "SELECT count() FROM wide.profiles WHERE " + who.apply(i),
                        i -> ask.size(Expression.compile(who.apply(i), new Catalog(space).current())),
                        true),
                race(
                        "its breakdown by channel",
                        i -> "SELECT channel, count() AS n FROM wide.profiles WHERE " + who.apply(i)
                                + " GROUP BY channel ORDER BY n DESC, channel",
                        i -> breakdown(space, who.apply(i), "channel"),
                        true),
                race(
                        "its breakdown by brands",
                        i ->
                                "SELECT arrayJoin(if(empty(brands), [NULL], brands)) AS b, count() AS n FROM wide.profiles WHERE "
                                        + who.apply(i) + " GROUP BY b ORDER BY n DESC, b",
                        i -> breakdown(space, who.apply(i), "brands"),
                        true));
    }

    private static String breakdown(Space space, String who, String tag) {
        Map<String, Catalog.Entry> entries = new Catalog(space).current();
        return new Questions(space)
                .breakdown(Expression.compile(who, entries), Catalog.require(entries, Catalog.Kind.TAG, tag));
    }

    /** Three tags of four values, in no order. One bucket's bitmaps are made, and stand for all 64. */
    private void countBillion(Space space) {
        long positions = Math.min(BILLION, 10 * users) / Space.BUCKETS;
        node.execute("""
                INSERT INTO audiences.bitmaps_local SELECT 1, tag, value, b, state FROM (
                    SELECT arrayJoin(['', 'a', 'b', 'c']) AS tag, if(tag = '', '', toString(sipHash64(number, tag) %% 4)) AS value, groupBitmapState(toUInt32(number)) AS state
                    FROM numbers(%d) GROUP BY tag, value) ARRAY JOIN range(%d) AS b""".formatted(positions, Space.BUCKETS));
        Map<String, Catalog.Entry> tags = Stream.of("a", "b", "c")
                .collect(toMap(
                        tag -> tag,
                        tag -> new Catalog.Entry(
                                Catalog.Kind.TAG, tag, 1, new Catalog.Detail("String", false, ""), "")));
        List<Timed> counts = IntStream.range(0, queries)
                .mapToObj(i -> time(() -> new Questions(space)
                        .size(Expression.compile(
                                "a = '%d' AND b = '%d' AND c = '1'".formatted(i % 4, i / 4 % 4), tags))))
                .toList();
        notes.accept(String.format(
                Locale.ROOT,
                "A three-tag count over %,d dense ids took %.0f ms.",
                positions * Space.BUCKETS,
                Medians.of(counts, Timed::millis)));
    }

    private List<Result> funnels() {
        System.err.println("Generating the events");
        events.createTable();
        events.insertMerged();
        Space space = Space.create(node, "visitors", "UInt64", Sandbox.CLUSTER);
        new Datasets(node)
                .add(Dataset.of(events.table(), "user_id", "ts", "event", Workload.COLUMNS)
                        .withAudiences(space.database()));
        Audiences audiences = new Audiences(
                space, new Loading(node, new Access(node.account(), Duration.ofMinutes(1), false), "sluice"));
        String funnel = "SELECT step, users FROM " + events.table()
                + "_funnel(steps = ['event = ''view''', 'event = ''add_cart''', 'event = ''order_pay'''], window_seconds = %d%s)";
        return Stream.of(10, 90)
                .map(percent -> {
                    audiences.save(
                            "some",
                            Members.of(
                                    space,
                                    "SELECT DISTINCT user_id FROM " + events.table()
                                            + " WHERE sipHash64(user_id) % 100 < " + percent),
                            "");
                    IntStream.range(0, 10 * WARM_UP)
                            .forEach(i ->
                                    node.query(funnel.formatted(100 + i, i % 2 == 0 ? "" : ", audience = 'some'")));
                    return race(
                            "funnel for " + percent + "% of users",
                            i -> funnel.formatted(3600 + i, ""),
                            i -> funnel.formatted(3600 + i, ", audience = 'some'"),
                            false);
                })
                .toList();
    }

    private record Timed(double millis, List<ResultRow> rows) {}

    private Result race(String name, IntFunction<String> peer, IntFunction<String> sluice, boolean same) {
        List<List<Timed>> pairs = IntStream.range(0, WARM_UP + queries)
                .mapToObj(i -> List.of(time(() -> peer.apply(i)), time(() -> sluice.apply(i))))
                .toList();
        pairs.stream().filter(_ -> same).forEach(pair -> check(pair.getFirst().rows, pair.getLast().rows));
        List<List<Timed>> timed = pairs.subList(WARM_UP, pairs.size());
        return new Result(
                name,
                "ms",
                Medians.of(timed, pair -> pair.getFirst().millis),
                Medians.of(timed, pair -> pair.getLast().millis));
    }

    private Timed time(Supplier<String> sql) {
        long start = System.nanoTime();
        List<ResultRow> rows = node.query(sql.get());
        return new Timed((System.nanoTime() - start) / 1e6, rows);
    }

    private static void check(List<ResultRow> expected, List<ResultRow> actual) {
        if (!expected.equals(actual)) {
            throw new SluiceException(
                    "the bitmaps give " + actual.stream().limit(5).toList() + ", and the engine "
                            + expected.stream().limit(5).toList());
        }
    }

    private static String each(String tag) {
        return tag.equals("brands") ? "arrayJoin(brands)" : tag;
    }

    private double bytes(String database, String table) {
        return events.total("SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND "
                + new TableName(database, table).matches("table"));
    }
}
