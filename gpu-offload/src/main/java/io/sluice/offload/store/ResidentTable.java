package io.sluice.offload.store;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's rows in memory, never stale: every read is checked against the table's state, taken after it arrived. */
public final class ResidentTable {
    private static final Logger LOG = LoggerFactory.getLogger(ResidentTable.class);

    private final ClickHouse reader;
    private final Source source;
    private final String node;
    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    private @Nullable Mirror mirror;

    public ResidentTable(ClickHouse reader, Source source, String node) {
        this.reader = reader;
        this.source = source;
        this.node = node;
    }

    public boolean holds(Source otherSource, String otherNode) {
        return source.equals(otherSource) && node.equals(otherNode);
    }

    /** @param query may run twice, and must change nothing */
    public <T> T read(Function<Store, T> query) {
        Optional<T> quick = readIfCurrent(query);
        if (quick.isPresent()) {
            return quick.get();
        }
        Store store;
        lock.writeLock().lock();
        try {
            store = refresh().store();
            lock.readLock().lock();
        } finally {
            lock.writeLock().unlock();
        }
        try {
            return query.apply(store);
        } finally {
            lock.readLock().unlock();
        }
    }

    /** Runs the query while the state is fetched, since most queries find the table unchanged. */
    private <T> Optional<T> readIfCurrent(Function<Store, T> query) {
        lock.readLock().lock();
        try {
            Mirror held = mirror;
            if (held == null) {
                return Optional.empty();
            }
            CompletableFuture<Boolean> current = Parallel.start(() -> held.matches(TableState.read(reader, source)));
            T result;
            try {
                result = query.apply(held.store());
            } catch (SluiceException e) {
                if (Parallel.await(current)) {
                    throw e;
                }
                return Optional.empty();
            }
            return Parallel.await(current) ? Optional.of(result) : Optional.empty();
        } finally {
            lock.readLock().unlock();
        }
    }

    private Mirror refresh() {
        TableState state = TableState.read(reader, source);
        try {
            Mirror fresh = followOrDrop(state);
            if (fresh == null) {
                fresh = new Mirror(reader, source, node, TableState.read(reader, source));
                LOG.info("loaded {} rows of {}", fresh.store().rows(), source.localTable());
            }
            mirror = fresh;
            return fresh;
        } catch (OutOfMemoryError e) {
            throw new SluiceException(
                    source.localTable() + " does not fit the sidecar's heap; raise its -Xmx, or declare fewer columns",
                    e);
        }
    }

    /** Leaves no reference to a mirror that cannot follow, so that its memory is free for the next. */
    private @Nullable Mirror followOrDrop(TableState state) {
        Mirror old = mirror;
        mirror = null;
        return old != null && old.follow(state) ? old : null;
    }
}
