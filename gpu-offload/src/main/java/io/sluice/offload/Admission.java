package io.sluice.offload;

import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.offload.store.Waiting;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** Lets a few analyses run and more wait, and ends those that are cancelled or out of time. */
final class Admission {
    static final int MAX_WAITING = 64;

    private final Duration timeLimit;
    /** Each analysis uses all cores, but also waits for ClickHouse. */
    private final Semaphore running =
            new Semaphore(Math.max(4, Runtime.getRuntime().availableProcessors() / 2), true);

    private final Semaphore waiting = new Semaphore(MAX_WAITING);
    private final Map<String, AtomicBoolean> cancelled = new ConcurrentHashMap<>();

    Admission(Duration timeLimit) {
        this.timeLimit = timeLimit;
    }

    static void enter(Semaphore places) {
        if (!places.tryAcquire()) {
            throw new HttpException(
                    HttpException.BUSY, "the sidecar has " + MAX_WAITING + " queries waiting already; try again later");
        }
    }

    /** @param work gets a checkpoint, which throws once it should stop */
    <T> T run(String id, Function<Runnable, T> work) {
        long start = System.nanoTime();
        AtomicBoolean stop = new AtomicBoolean();
        Runnable checkpoint = () -> {
            if (stop.get()) {
                throw new SluiceException("the query was cancelled");
            }
            if (System.nanoTime() - start > timeLimit.toNanos()) {
                throw new SluiceException("the query took over " + timeLimit.toSeconds()
                        + " s, the sidecar's --query-timeout; a table that is being loaded goes on loading");
            }
        };
        enter(waiting);
        cancelled.put(id, stop);
        try {
            try {
                Waiting.until(millis -> running.tryAcquire(millis, TimeUnit.MILLISECONDS), checkpoint);
            } finally {
                waiting.release();
            }
            try {
                return work.apply(checkpoint);
            } finally {
                running.release();
            }
        } finally {
            cancelled.remove(id);
        }
    }

    void cancel(String id) {
        Optional.ofNullable(cancelled.get(id)).ifPresent(stop -> stop.set(true));
    }
}
