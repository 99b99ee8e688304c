package io.sluice.rebalance.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.move.Mark;
import io.sluice.core.move.Move;
import io.sluice.core.move.MoveSteps;
import io.sluice.core.protocol.Names;
import io.sluice.core.table.PartName;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.plan.Scope;
import io.sluice.rebalance.plan.Site;
import io.sluice.rebalance.plan.Subject;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Carries out the steps of one plan, each source's in their order. */
final class Round {
    private static final Duration MAX_PAUSE = Duration.ofSeconds(1);

    private final Driver driver;
    private final Halt halt;
    private final Scope scope;
    private final Pace pace;
    private final boolean holdsMerges;
    private final Consumer<Duration> gaps;
    private final Bandwidth bandwidth;
    private final List<Semaphore> arrivals;
    private final List<ReentrantLock> cutOvers;
    private final Set<List<Object>> claimed = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean stale = new AtomicBoolean();
    private final AtomicBoolean stranded = new AtomicBoolean();

    Round(Driver driver, Halt halt, Scope scope, Pace pace, boolean holdsMerges, Consumer<Duration> gaps) {
        this.driver = driver;
        this.halt = halt;
        this.scope = scope;
        this.pace = pace;
        this.holdsMerges = holdsMerges;
        this.gaps = gaps;
        bandwidth = new Bandwidth(pace.bytesPerSecond(), scope.sites().size() * pace.movesPerNode());
        arrivals = scope.sites().stream()
                .map(_ -> new Semaphore(pace.movesPerNode(), true))
                .toList();
        cutOvers = scope.sites().stream().map(_ -> new ReentrantLock(true)).toList();
    }

    /** Returns when no move is under way. A failure is in the {@link Halt}. */
    void run(List<Plan.Step> steps) {
        Map<String, Subject> subjects = scope.subjects().stream()
                .collect(toMap(subject -> subject.name().toString(), subject -> subject));
        // Merges are started again when a move ends, so only one at a time may hold them.
        int workers = holdsMerges ? 1 : pace.movesPerNode();
        List<Queue<Plan.Step>> queues = steps.stream().collect(groupingBy(Plan.Step::from)).values().stream()
                .<Queue<Plan.Step>>map(ConcurrentLinkedQueue::new)
                .flatMap(queue -> Collections.nCopies(workers, queue).stream())
                .toList();
        Parallel.forEach(queues, queue -> {
            try {
                for (Plan.Step step = queue.poll(); step != null; step = queue.poll()) {
                    halt.check();
                    move(requireNonNull(subjects.get(step.table())), step);
                }
            } catch (RuntimeException e) {
                halt.fail(e);
            }
        });
    }

    /** Whether a step was passed over because its parts had changed. */
    boolean wasOvertaken() {
        return stale.get();
    }

    /** Whether a move could be neither finished nor undone. */
    boolean hasStranded() {
        return stranded.get();
    }

    private void move(Subject subject, Plan.Step step) {
        Site source = scope.sites().get(step.from() - 1);
        List<Mark.Part> parts = patiently(() -> settledParts(subject, step, source));
        if (parts.isEmpty()
                || !claimed.add(List.of(
                        step.from(),
                        step.table(),
                        step.partition(),
                        parts.getFirst().first()))) {
            stale.set(true);
            return;
        }
        Move move = new Move(
                Names.newToken(),
                subject.name(),
                subject.definition().schema(),
                step.partition(),
                parts,
                source.index(),
                step.to() - 1,
                subject.placement(),
                !scope.goal().acceptsFinalChanges(),
                holdsMerges,
                driver.workDatabase());
        List<Site> sites = new CopyOnWriteArrayList<>(List.of(source));
        Crew crew = new Crew(driver, move, sites);
        try {
            MoveSteps.Offer offer = halt.during(() -> crew.call(source, node -> node.offer(move)));
            long bytes = 0;
            for (Map.Entry<Integer, Long> piece : offer.bytes().entrySet()) {
                if (piece.getKey() != source.index()) {
                    sites.add(scope.sites().get(piece.getKey()));
                    send(crew, sites.getLast(), piece.getValue());
                    bytes += piece.getValue();
                }
            }
            CutOver cutOver = new CutOver(crew, offer.bytes().keySet(), pace, scope.connect(source));
            if (bytes > 0
                    && patiently(() -> alone(crew, cutOver))
                            instanceof CutOver.Arrived(List<Mark.Part> detached, Duration gap)) {
                crew.finish(true, detached);
                driver.moved(bytes, gap);
                gaps.accept(gap);
            } else {
                stale.compareAndSet(false, offer.stale() || bytes > 0);
                crew.finish(false, List.of());
            }
        } catch (RuntimeException e) {
            halt.fail(e);
            undo(crew, e);
        }
    }

    /** The parts that a step now means; none if it no longer makes sense. */
    private List<Mark.Part> settledParts(Subject subject, Plan.Step step, Site source) {
        Mark mark =
                driver.access().retry().call(() -> Mark.read(scope.connect(source), subject.name(), step.partition()));
        PartName name = PartName.parse(step.parts().getFirst());
        // A split can as well take the part that its own has merged into.
        List<Mark.Part> parts = mark.parts().stream()
                .filter(part -> subject.movesByPartition()
                        || (subject.isKeyed()
                                ? part.first() <= name.first() && part.last() >= name.last()
                                : part.first() == name.first() && part.last() == name.last()))
                .toList();
        mark.pendingOn(parts).ifPresent(mutation -> {
            throw new Wait("the mutation " + mutation.text() + " has not ended on " + source);
        });
        return parts;
    }

    private void send(Crew crew, Site target, long bytes) {
        Semaphore places = arrivals.get(target.index());
        places.acquireUninterruptibly();
        try {
            halt.during(() -> crew.call(crew.source(), node -> {
                halt.sleep(bandwidth.book(bytes));
                node.send(
                        crew.move().id(),
                        new MoveSteps.Send(target.index(), target.node(), bandwidth.bytesPerSecond()));
                return true;
            }));
        } finally {
            places.release();
        }
    }

    /** A node's counter and its partition's parts can speak for only one cut-over at a time. */
    private CutOver.Outcome alone(Crew crew, CutOver cutOver) {
        List<Lock> locks = Stream.concat(
                        Stream.of(driver.cutOverLock()),
                        crew.sites().stream().map(Site::index).sorted().map(cutOvers::get))
                .toList();
        locks.forEach(Lock::lock);
        CutOver.Outcome outcome;
        try {
            halt.check();
            outcome = cutOver.attempt();
        } catch (RuntimeException e) {
            halt.fail(e);
            throw e;
        } finally {
            locks.reversed().forEach(Lock::unlock);
        }
        if (outcome instanceof CutOver.Blocked(String reason)) {
            throw new Wait(reason);
        }
        return outcome;
    }

    private void undo(Crew crew, RuntimeException cause) {
        try {
            if (cause instanceof CutOver.Stranded) {
                throw cause;
            }
            new Settlement(driver, Overrides.NONE, true).settle(crew.move().id(), crew.sites());
        } catch (SluiceException e) {
            stranded.set(true);
        }
    }

    private <T> T patiently(Supplier<T> attempt) {
        long end = System.nanoTime()
                + driver.access()
                        .patience()
                        .plusSeconds(pace.mutationSkewSeconds())
                        .toNanos();
        for (Duration pause = Duration.ofMillis(5);
                ;
                pause = Collections.min(List.of(MAX_PAUSE, pause.multipliedBy(2)))) {
            try {
                return attempt.get();
            } catch (Wait e) {
                if (System.nanoTime() > end) {
                    throw e;
                }
                halt.sleep(pause);
            }
        }
    }

    /** What stands in the way for now. */
    private static final class Wait extends SluiceException {
        private static final long serialVersionUID = 1;

        Wait(String reason) {
            super(reason);
        }
    }
}
