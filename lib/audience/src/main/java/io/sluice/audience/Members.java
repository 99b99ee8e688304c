package io.sluice.audience;

import io.sluice.core.SluiceException;
import io.sluice.core.load.Task;
import io.sluice.core.load.TaskLoader;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The users of an audience that this process gathers itself, in memory. */
public final class Members implements Buckets {
    private static final long BUFFER_BYTES = 256 << 20;

    private static final int BATCH_USERS = 2_000_000;

    final Profiles profiles;
    private final List<List<byte[]>> drained = new ArrayList<>();

    public Members(Space space) {
        profiles = new Profiles(space.idColumn());
    }

    /** Those in a query's only column, but for NULL. */
    public static Members of(Space space, String query) {
        String sql = query.strip().replaceFirst(";$", "");
        List<String> columns = space.entry().values("DESCRIBE (" + sql + "\n)");
        if (columns.size() != 1) {
            throw new SluiceException("the query must give one column of ids, and gives " + columns);
        }
        Members members = new Members(space);
        String id = Sql.identifier(columns.get(0));
        // By way of text, since a cast would wrap a number that does not fit.
        String cast = "accurateCast(toString(assumeNotNull(%s)), %s)"
                .formatted(id, Sql.literal(space.layout().idType()));
        return space.entry()
                .with("low_cardinality_allow_in_native_format", 0)
                .read("SELECT %s FROM (%s\n) WHERE %s IS NOT NULL".formatted(cast, sql, id), "Native", in -> {
                    for (NativeReader blocks = new NativeReader(in);
                            blocks.next();
                            blocks.block().clear()) {
                        for (int row = 0; row < blocks.block().rows(); row++) {
                            members.profiles.beginRow(blocks.block().scalar(0), row);
                            members.endRow();
                        }
                    }
                    return members;
                });
    }

    /** @throws ValueException if it is no id of the space's type */
    public void add(String id) {
        profiles.idWriter().addText(id);
        profiles.beginRow();
        endRow();
    }

    @Override
    public List<Task.Result> run(Task task, Work work) {
        drained.add(profiles.drain());
        try (TaskLoader loader = new TaskLoader(task, 0, BUFFER_BYTES, Path.of(System.getProperty("java.io.tmpdir")))) {
            List<Bucket> batch = new ArrayList<>();
            for (int number = 0; number < Space.BUCKETS; number++) {
                Bucket bucket = new Bucket(number);
                drained.forEach(chunks -> bucket.add(chunks.get(bucket.number)));
                batch.add(bucket);
                if (number == Space.BUCKETS - 1 || (long) batch.size() * bucket.users.size() > BATCH_USERS) {
                    work.feed(batch, loader);
                    batch.clear();
                }
            }
            return List.of(loader.finish());
        }
    }

    void endRow() {
        if (profiles.endRow()) {
            drained.add(profiles.drain());
        }
    }
}
