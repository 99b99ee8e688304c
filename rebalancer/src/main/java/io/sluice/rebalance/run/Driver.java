package io.sluice.rebalance.run;

import static java.util.Objects.requireNonNull;

import io.sluice.command.Units;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.commit.Access;
import io.sluice.core.commit.Journal;
import io.sluice.core.commit.RebalanceJournal;
import io.sluice.core.move.MoveClient;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.Names;
import io.sluice.core.topology.Node;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** This process's hold on a run: its epoch, its heartbeat, and the pauses that it grants to overwrites. */
final class Driver implements AutoCloseable {
    private static final Duration BEAT = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(500);

    /** The pid, an at sign and the host. */
    private static final String HOST =
            ManagementFactory.getRuntimeMXBean().getName().replaceFirst("^\\d+@", "");

    private final RebalanceJournal journal;
    private final RebalanceJournal.Run run;
    private final int epoch;
    private final Halt halt;
    private final long startNanos = System.nanoTime();
    private final AtomicReference<RebalanceJournal.Progress> progress;
    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2, Parallel.DAEMONS);

    /** Each cut-over shares it, and a pause takes it alone. */
    private final ReentrantReadWriteLock gate = new ReentrantReadWriteLock(true);

    private Driver(RebalanceJournal journal, RebalanceJournal.Run run, Halt halt) {
        this.journal = journal;
        this.run = run;
        this.epoch = run.epoch() + 1;
        this.halt = halt;
        this.progress = new AtomicReference<>(run.progress());
    }

    /** Of two processes that take a run at once, at least one sees the other. */
    static Driver take(RebalanceJournal journal, RebalanceJournal.Run run, Halt halt) {
        if (isAlive(run)) {
            RebalanceJournal.Driver other = run.drivers().getFirst();
            throw new SluiceException("the rebalance is running, as process " + other.pid() + " on " + other.host()
                    + "; stop that, or if it is gone, try again in " + Units.time(RebalanceJournal.SILENCE));
        }
        Driver driver = new Driver(journal, run, halt);
        RebalanceJournal.Driver self = new RebalanceJournal.Driver(
                Names.newToken(), HOST, ProcessHandle.current().pid());
        driver.write(RebalanceJournal.Event.TAKEN, self);
        if (journal.runs().stream()
                .noneMatch(now -> now.token().equals(run.token())
                        && now.end() == null
                        && now.drivers().equals(List.of(self)))) {
            throw new SluiceException("another process took up the rebalance at the same moment");
        }
        driver.every(BEAT, driver::beat);
        return driver;
    }

    /** On this host a dead driver is known at once. A mistake here is safe, since a later epoch shuts it out. */
    static boolean isAlive(RebalanceJournal.Run run) {
        return run.isDriven()
                && run.drivers().stream()
                        .anyMatch(driver -> !driver.host().equals(HOST)
                                || ProcessHandle.of(driver.pid()).isPresent());
    }

    /** Notes the nodes that are about to be given moves, so that whoever resumes knows whom to ask. */
    void enlist(List<Node> nodes) {
        write(
                RebalanceJournal.Event.ENLISTED,
                nodes.stream().map(Node::identity).toList());
    }

    MoveClient client(Node node) {
        return new MoveClient(node, run.token(), epoch, access().account());
    }

    Access access() {
        return journal.keepers().access();
    }

    String workDatabase() {
        return journal.keepers().workDatabase();
    }

    RebalanceJournal.Run run() {
        return run;
    }

    RebalanceJournal.Progress progress() {
        return requireNonNull(progress.get());
    }

    Optional<Duration> timeLeft() {
        RebalanceJournal.Progress now = progress();
        double own = (double) (now.bytes() - run.progress().bytes());
        return own == 0
                ? Optional.empty()
                : Optional.of(Duration.ofNanos((long) ((double) (System.nanoTime() - startNanos)
                        * (double) (now.plannedBytes() - now.bytes())
                        / own)));
    }

    void expect(long bytes) {
        progress.updateAndGet(old ->
                new RebalanceJournal.Progress(old.moves(), old.bytes(), old.bytes() + bytes, old.longestGapMicros()));
        beat();
    }

    void moved(long bytes, Duration gap) {
        progress.updateAndGet(old -> new RebalanceJournal.Progress(
                old.moves() + 1,
                old.bytes() + bytes,
                Math.max(old.plannedBytes(), old.bytes() + bytes),
                Math.max(old.longestGapMicros(), gap.toNanos() / 1000)));
    }

    /** The move is complete, but the run goes no further until the operator has read this. */
    void warn(String text) {
        write(RebalanceJournal.Event.WARNED, text);
        halt.fail(new SluiceException(text));
    }

    /** Must come before the first cut-over, and after any that was cut off has been settled. */
    void watchOverwrites() {
        yieldToOverwrites();
        every(POLL, this::yieldToOverwrites);
    }

    Lock cutOverLock() {
        return gate.readLock();
    }

    void stop(boolean settled, String reason) {
        beat();
        write(RebalanceJournal.Event.STOPPED, new RebalanceJournal.Stop(settled, reason));
    }

    void end(String how) {
        beat();
        write(RebalanceJournal.Event.ENDED, how);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void yieldToOverwrites() {
        List<Load> loads = overwrites();
        if (loads.isEmpty()) {
            return;
        }
        gate.writeLock().lock();
        try {
            // A cut-over that fails halts the run before it lets go.
            halt.check();
            Map<String, Long> since = new HashMap<>();
            for (; !loads.isEmpty(); loads = overwrites()) {
                for (Load load : loads) {
                    if (since.putIfAbsent(load.run(), System.nanoTime()) == null) {
                        write(RebalanceJournal.Event.YIELDED, load.run());
                    } else if (System.nanoTime() - requireNonNull(since.get(load.run()))
                            > access().patience().toNanos()) {
                        throw new SluiceException("the overwrite " + load.id() + " of " + load.table()
                                + " has not ended; settle it with `sluice loads resume` or `abort`");
                    }
                }
                halt.sleep(POLL.dividedBy(5));
            }
        } catch (SluiceException e) {
            // A load that was told to go ahead may still be at work.
            halt.fail(e);
            throw e;
        } finally {
            gate.writeLock().unlock();
        }
    }

    private List<Load> overwrites() {
        return Journal.overwrites(journal.keepers(), run.header().guarded());
    }

    private void beat() {
        write(RebalanceJournal.Event.ALIVE, progress());
    }

    private void every(Duration period, Runnable work) {
        var _ = timer.scheduleWithFixedDelay(
                () -> {
                    try {
                        work.run();
                    } catch (SluiceException e) {
                        // The next turn tries again, and an overwrite waits for it.
                    }
                },
                period.toMillis(),
                period.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    private void write(RebalanceJournal.Event event, Object detail) {
        journal.write(run.token(), epoch, event, detail);
    }
}
