package io.sluice.audience;

import io.sluice.core.SluiceException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.TaskLoader;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.sql.Sql;
import io.sluice.core.vector.Block;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The users of an audience that this process gathers itself, in memory. */
public final class Members implements Buckets {
    private static final long BUFFER_BYTES = 256 << 20;
    private static final int BATCH_USERS = 2_000_000;

    private final Profiles profiles = new Profiles(false);
    private final List<List<byte[]>> drained = new ArrayList<>();
    private final ColumnInputs pending;

    public Members(Space space) {
        pending = new ColumnInputs(List.of(space.idColumn()));
    }

    /** Those in a query's only column, but for NULL. */
    public static Members of(Space space, String query) {
        String sql = query.strip().replaceFirst(";$", "");
        List<String> columns = space.entry().values("DESCRIBE (" + sql + "\n)");
        if (columns.size() != 1) {
            throw new SluiceException("the query must give one column of ids, and gives " + columns);
        }
        String id = Sql.identifier(columns.get(0));
        // By way of text, since a cast would wrap a number that does not fit.
        String cast = "accurateCast(toString(assumeNotNull(%s)), %s)"
                .formatted(id, Sql.literal(space.layout().idType()));
        Members members = new Members(space);
        return space.entry()
                .with("low_cardinality_allow_in_native_format", 0)
                .read("SELECT %s FROM (%s\n) WHERE %s IS NOT NULL".formatted(cast, sql, id), "Native", in -> {
                    for (NativeReader blocks = new NativeReader(in); blocks.next(); ) {
                        members.take(blocks.block());
                    }
                    return members;
                });
    }

    /** @throws ValueException if it is no id of the space's type */
    public void add(String id) {
        pending.writer(0).addText(id);
        if (pending.block().rows() == BATCH_USERS) {
            take(pending.block());
        }
    }

    @Override
    public List<Results> run(Job job) {
        take(pending.block());
        drained.add(profiles.drain());
        Path spill = Path.of(System.getProperty("java.io.tmpdir"));
        try (TaskLoader ids = new TaskLoader(job.ids(), 0, BUFFER_BYTES, spill);
                TaskLoader bitmaps = new TaskLoader(job.bitmaps(), 0, BUFFER_BYTES, spill)) {
            List<Bucket> batch = new ArrayList<>();
            for (int number = 0; number < Space.BUCKETS; number++) {
                int own = number;
                Bucket bucket = new Bucket(
                        number, drained.stream().map(chunks -> chunks.get(own)).toList());
                batch.add(bucket);
                if (number == Space.BUCKETS - 1 || (long) batch.size() * bucket.users.size() > BATCH_USERS) {
                    job.feed(batch, ids, bitmaps);
                    batch.clear();
                }
            }
            return List.of(new Results(ids.finish(), bitmaps.finish()));
        }
    }

    /** Empties the block. */
    void take(Block block) {
        if (profiles.add(block)) {
            drained.add(profiles.drain());
        }
        block.clear();
    }
}
