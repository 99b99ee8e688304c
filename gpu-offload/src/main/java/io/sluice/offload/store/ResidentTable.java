package io.sluice.offload.store;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.scan.Span;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.move.MoveCounter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's rows in memory, never stale: every read is checked against the table's state, taken after it arrived. */
public final class ResidentTable {
    private static final Logger LOG = LoggerFactory.getLogger(ResidentTable.class);

    private final ClickHouse reader;
    private final String node;
    private final Source first;
    private final ToLongFunction<ResidentTable> allowance;
    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    private volatile @Nullable Mirror mirror;

    /** Guarded by the lock. */
    private List<MoveCounter.Reading> moves = List.of();

    /** @param allowance how many bytes a table may take now */
    public ResidentTable(ClickHouse reader, String node, Source source, ToLongFunction<ResidentTable> allowance) {
        this.reader = reader;
        this.node = node;
        this.first = source;
        this.allowance = allowance;
    }

    public Source source() {
        return first;
    }

    public boolean holds(Source source, String otherNode) {
        return first.givesSameRows(source) && node.equals(otherNode);
    }

    public long bytes() {
        Mirror held = mirror;
        return held == null ? 0 : held.store().bytes();
    }

    /**
     * @param checkpoint throws if the caller has stopped waiting. A load that has begun goes on, for the next query.
     * @param query may run twice, and must change nothing
     */
    public <T> T read(Source source, Runnable checkpoint, Function<Store, T> query) {
        Optional<T> quick = readIfCurrent(source, checkpoint, query);
        if (quick.isPresent()) {
            return quick.get();
        }
        // Whoever takes the lock later can only bring the store to a later moment, or leave none.
        while (true) {
            CompletableFuture<Boolean> refreshed = Parallel.start(() -> refresh(source));
            CountDownLatch ended = new CountDownLatch(1);
            var _ = refreshed.whenComplete((done, failure) -> ended.countDown());
            Waiting.until(millis -> ended.await(millis, TimeUnit.MILLISECONDS), checkpoint);
            Parallel.await(refreshed);
            Optional<T> result = peek(checkpoint, query);
            if (result.isPresent()) {
                return result.get();
            }
        }
    }

    /** Reads the store as it is, if there is one. */
    public <T> Optional<T> peek(Runnable checkpoint, Function<Store, T> query) {
        return locked(checkpoint, held -> Optional.of(query.apply(held.store())));
    }

    /** For a query that is running: the move counters of the nodes, as they were just after the store last changed. */
    public List<MoveCounter.Reading> moves() {
        return moves;
    }

    /**
     * Reads the rows in a range from the table itself, and hands them over as stores of whole users.
     *
     * @return the move counters afterwards
     */
    public List<MoveCounter.Reading> stream(Source source, Span range, Consumer<Store> pieces) {
        Pieces.read(reader, source, TableShape.read(reader, node, source), range, allowance.applyAsLong(this), pieces);
        return Parallel.map(source.counters(source.states(reader, node)), MoveCounter::read);
    }

    public boolean isLoading() {
        return lock.isWriteLocked();
    }

    /** Shows the store for a last time, unless it is being changed. */
    public void release(Consumer<Store> last) {
        Mirror held = mirror;
        if (held != null && !isLoading()) {
            last.accept(held.store());
        }
    }

    /** Gives up what is over its allowance, unless it is busy: then it will see to that itself. */
    public void shrink() {
        Mirror held = mirror;
        if (held == null || held.store().fits() || !lock.writeLock().tryLock()) {
            return;
        }
        try {
            held.store().fit(new ArrayList<>());
        } catch (Store.Overfull e) {
            mirror = null;
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Runs the query while the state is fetched, since most queries find the table unchanged. */
    private <T> Optional<T> readIfCurrent(Source source, Runnable checkpoint, Function<Store, T> query) {
        return locked(checkpoint, held -> {
            if (moves.stream().anyMatch(MoveCounter.Reading::open)) {
                return Optional.empty();
            }
            CompletableFuture<Boolean> current = Parallel.start(() -> held.matches(source, source.states(reader, node))
                    && held.store().fits());
            T result;
            try {
                result = query.apply(held.store());
            } catch (SluiceException | AnalysisException e) {
                if (Parallel.await(current)) {
                    throw e;
                }
                return Optional.empty();
            }
            return Parallel.await(current) ? Optional.of(result) : Optional.empty();
        });
    }

    private <T> Optional<T> locked(Runnable checkpoint, Function<Mirror, Optional<T>> work) {
        Waiting.until(millis -> lock.readLock().tryLock(millis, TimeUnit.MILLISECONDS), checkpoint);
        try {
            Mirror held = mirror;
            return held == null || !held.isWhole() ? Optional.empty() : work.apply(held);
        } finally {
            lock.readLock().unlock();
        }
    }

    private boolean refresh(Source source) {
        lock.writeLock().lock();
        try {
            for (long horizon = Long.MIN_VALUE; ; mirror = null) {
                try {
                    if (follow(source, horizon)) {
                        return true;
                    }
                } catch (Store.Overfull e) {
                    horizon = e.horizon;
                }
            }
        } catch (OutOfMemoryError e) {
            mirror = null;
            throw new SluiceException(
                    source.localTable() + " overflowed the sidecar's heap; lower --memory, or raise -Xmx", e);
        } catch (RuntimeException e) {
            // A read that fails at the engine leaves the mirror able to go on.
            mirror = e instanceof HttpException ? mirror : null;
            throw e;
        } finally {
            lock.writeLock().unlock();
        }
    }

    private boolean follow(Source source, long horizon) {
        List<TableState> states = source.states(reader, node);
        Supplier<TableShape> shapes = () -> TableShape.read(reader, node, source);
        Mirror old = mirror;
        Mirror held =
                old != null ? old : new Mirror(shapes.get(), states.size(), horizon, () -> allowance.applyAsLong(this));
        mirror = held;
        List<MoveCounter> counters = source.counters(states);
        if (moves.isEmpty()) {
            Parallel.forEach(counters, MoveCounter::checkReadable);
        }
        moves = List.of(new MoveCounter.Reading("unread", true));
        boolean followed = held.follow(source, states, shapes);
        moves = Parallel.map(counters, MoveCounter::read);
        if (followed && old == null) {
            LOG.info("loaded {} rows of {}", held.store().rows(), source.localTable());
        }
        return followed;
    }
}
