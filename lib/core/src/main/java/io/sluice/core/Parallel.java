package io.sluice.core;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs blocking calls, such as one request to each node, side by side. */
public final class Parallel {
    public static final ThreadFactory DAEMONS = task -> {
        Thread thread = new Thread(task, "sluice-call");
        thread.setDaemon(true);
        return thread;
    };

    public static final Executor THREADS = Executors.newCachedThreadPool(DAEMONS);

    private Parallel() {}

    public static <R> CompletableFuture<R> start(Supplier<R> call) {
        return CompletableFuture.supplyAsync(call, THREADS);
    }

    /** The call's result, or its own exception. */
    public static <R> R await(CompletableFuture<R> call) {
        try {
            return call.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            if (e.getCause() instanceof Error cause) {
                throw cause;
            }
            throw e;
        }
    }

    /** Results in the items' order. Every call has ended when this returns or throws the first failure. */
    public static <T, R> List<R> map(List<T> items, Function<T, R> call) {
        if (items.size() == 1) {
            return List.of(call.apply(items.get(0)));
        }
        List<CompletableFuture<R>> calls =
                items.stream().map(item -> start(() -> call.apply(item))).toList();
        CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new))
                .exceptionally(failure -> null)
                .join();
        return calls.stream().map(Parallel::await).toList();
    }

    public static <T> void forEach(List<T> items, Consumer<T> call) {
        var unused = map(items, item -> {
            call.accept(item);
            return item;
        });
    }

    /** The same for many items, with at most {@code lanes} calls at a time. A failure keeps later ones from starting. */
    public static <T> void forEach(Collection<T> items, int lanes, Consumer<T> call) {
        Queue<T> waiting = new ConcurrentLinkedQueue<>(items);
        forEach(Collections.nCopies(Math.min(lanes, items.size()), waiting), queue -> {
            try {
                for (T item = queue.poll(); item != null; item = queue.poll()) {
                    call.accept(item);
                }
            } finally {
                queue.clear();
            }
        });
    }

    public static void sleep(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SluiceException("interrupted", e);
        }
    }
}
