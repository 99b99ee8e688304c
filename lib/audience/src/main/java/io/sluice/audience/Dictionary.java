package io.sluice.audience;

import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.load.LoadRun;
import io.sluice.core.load.Task;
import io.sluice.core.load.TaskLoader;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ByteDictionary;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ScalarVector;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * The ids that have been handed out, up to one generation. A generation is one load, whose load id is its number: of the
 * writers that have read the one before, exactly one commits it, and whoever comes next finishes it if that one died.
 *
 * @param sizes how many positions each bucket has
 */
public record Dictionary(Space space, long generation, int[] sizes) implements Serializable {
    /** With fewer ids than one in so many, sending them is quicker than fetching all. */
    private static final int FEW = 16;

    private static final int MAX_RACES = 20;

    public static Dictionary read(Space space) {
        return space
                .entry()
                .query("SELECT version, detail FROM " + space.catalog().sql()
                        + " WHERE kind = 'ids' ORDER BY version DESC, time LIMIT 1")
                .stream()
                .findFirst()
                .map(row -> new Dictionary(space, row.number(0), Json.read(row.text(1), int[].class)))
                .orElseGet(() -> new Dictionary(space, 0, new int[Space.BUCKETS]));
    }

    public long users() {
        return Arrays.stream(sizes).asLongStream().sum();
    }

    /** The dense id of each, or -1. */
    public long[] denseIds(ScalarVector ids) {
        List<Bucket> buckets = IntStream.range(0, Space.BUCKETS)
                .mapToObj(number -> new Bucket(number, List.of()))
                .toList();
        CRC32 hasher = new CRC32();
        long[] dense = new long[ids.size()];
        // At first with each one's number in its bucket, in the place of its position.
        for (int row = 0; row < dense.length; row++) {
            int bucket = Space.bucketOf(hasher, Ids.array(ids), Ids.start(ids, row), Ids.length(ids, row));
            dense[row] =
                    (long) buckets.get(bucket).users.code(Ids.array(ids), Ids.start(ids, row), Ids.length(ids, row))
                                    * Space.BUCKETS
                            + bucket;
        }
        int[][] positions = positions(buckets);
        Arrays.setAll(dense, row -> {
            int bucket = (int) (dense[row] % Space.BUCKETS);
            return Math.max(-1, (long) positions[bucket][(int) (dense[row] / Space.BUCKETS)] * Space.BUCKETS + bucket);
        });
        return dense;
    }

    /** By the number of a bucket and then of its user; -1 for one who has none. */
    int[][] positions(List<Bucket> buckets) {
        int[][] positions = new int[Space.BUCKETS][];
        ByteDictionary[] wanted = new ByteDictionary[Space.BUCKETS];
        for (Bucket bucket : buckets) {
            wanted[bucket.number] = bucket.users;
            positions[bucket.number] = new int[bucket.users.size()];
            Arrays.fill(positions[bucket.number], -1);
        }
        fetch(buckets.stream().filter(bucket -> bucket.users.size() > 0).toList(), block -> {
            ScalarVector ids = block.scalar(1);
            FixedVector numbers = block.fixed(0);
            FixedVector found = block.fixed(2);
            for (int row = 0; row < ids.size(); row++) {
                int bucket = (int) numbers.getBits(row);
                int user = wanted[bucket].find(Ids.array(ids), Ids.start(ids, row), Ids.length(ids, row));
                if (user >= 0) {
                    positions[bucket][user] = (int) found.getBits(row);
                }
            }
        });
        return positions;
    }

    /** @param pass uploads the ids that a dictionary lacks. It is run again whenever another writer was first. */
    static void extend(Space space, Loading loading, BiFunction<Dictionary, Task, List<Task.Result>> pass) {
        for (int race = 1; ; race++) {
            Dictionary known = read(space);
            String id = "ids-" + space.layout().token() + "-" + (known.generation + 1);
            long runs = loading.runs(space.ids(), id);
            long start = System.nanoTime();
            try {
                LoadRun.Report report = loading.load(space.ids(), id, task -> pass.apply(known, task));
                known.close(report.outcome().decision().rows(), loading.access());
                if (!report.repeated()) {
                    return;
                }
            } catch (SluiceException e) {
                if (race == MAX_RACES || loading.runs(space.ids(), id) < runs + 2) {
                    throw e;
                }
                // A later writer has aborted this one's load, and must not be done the same before it has had its turn.
                long patience = 2L
                        * race
                        * (System.nanoTime() - start + Duration.ofSeconds(5).toNanos());
                for (long since = System.nanoTime();
                        System.nanoTime() - since < patience && read(space).generation == known.generation; ) {
                    Parallel.sleep(Duration.ofMillis(200));
                }
            }
        }
    }

    /** Fills in the positions that are missing. */
    void handOut(Bucket bucket, int[] positions, TaskLoader loader) {
        if (Arrays.stream(positions).allMatch(position -> position >= 0)) {
            return;
        }
        Block block = loader.inputs().block();
        int next = sizes[bucket.number];
        for (int user : bucket.clustered(positions)) {
            block.fixed(0).add(bucket.number);
            Ids.add(block.scalar(1), bucket.users.entries(), user);
            block.fixed(2).add(next);
            positions[user] = next;
            next = Math.incrementExact(next);
            loader.rowsAdded(1);
        }
    }

    /** Writes down the generation that has just been loaded. */
    private void close(long added, Access access) {
        space.sync(space.ids(), access);
        int[] grown = sizes.clone();
        if (added > 0) {
            space.entry()
                    .query("SELECT bucket, count() FROM " + space.ids().sql() + " GROUP BY bucket")
                    .forEach(row -> grown[(int) row.number(0)] = (int) row.number(1));
        }
        // The generation after it can have begun only if this one is written down.
        if (read(space).generation > generation) {
            return;
        }
        Dictionary next = new Dictionary(space, generation + 1, grown);
        if (next.users() != users() + added) {
            throw incomplete(next.users(), users() + added);
        }
        new Catalog(space).insert(List.of(List.of("ids", "", next.generation, Json.write(grown))), access);
    }

    /** Passes on at least the rows of these buckets' users. */
    private void fetch(List<Bucket> buckets, Consumer<Block> rows) {
        long expected =
                buckets.stream().mapToLong(bucket -> sizes[bucket.number]).sum();
        if (expected == 0) {
            return;
        }
        ClickHouse node = space.entry().with("optimize_skip_unused_shards", 0);
        String from = " FROM %s WHERE bucket IN %s"
                .formatted(
                        space.ids().sql(),
                        buckets.stream().map(bucket -> bucket.number).toList());
        String select =
                "SELECT bucket, id, position" + from + " AND position < " + Arrays.toString(sizes) + "[bucket + 1]";
        ClickHouse.ResultReader<Long> reader = in -> {
            long count = 0;
            for (NativeReader blocks = new NativeReader(in);
                    blocks.next();
                    blocks.block().clear()) {
                rows.accept(blocks.block());
                count += blocks.block().rows();
            }
            return count;
        };
        long present;
        if (FEW * buckets.stream().mapToLong(bucket -> bucket.users.size()).sum() > expected) {
            present = node.read(select, "Native", reader);
        } else {
            Block few = Block.empty(List.of(space.idColumn()));
            buckets.forEach(bucket -> IntStream.range(0, bucket.users.size())
                    .forEach(user -> Ids.add(few.scalar(0), bucket.users.entries(), user)));
            node.read(select + " AND id GLOBAL IN (SELECT id FROM rows)", few, "Native", reader);
            present = Math.min(expected, Long.parseLong(node.value("SELECT count()" + from)));
        }
        // A user who was missed would be given a second id.
        if (present != expected) {
            throw incomplete(present, expected);
        }
    }

    private SluiceException incomplete(long present, long expected) {
        return new SluiceException(space.ids() + " gives " + present + " rows where there must be " + expected
                + "; is a replica behind, or a rebalance running?");
    }
}
