package io.sluice.rebalance.run;

import io.sluice.core.Parallel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The first reason to go no further. Moves that are being cut over still end; the others are undone. */
final class Halt {
    private final CompletableFuture<RuntimeException> reason = new CompletableFuture<>();

    void fail(RuntimeException cause) {
        reason.complete(cause);
    }

    void check() {
        if (reason.isDone()) {
            throw reason.join();
        }
    }

    void sleep(Duration time) {
        if (time.isPositive()) {
            await(new CompletableFuture<Boolean>().completeOnTimeout(true, time.toNanos(), TimeUnit.NANOSECONDS));
        }
    }

    /** Runs a long call, which is left to itself if the run halts first. */
    <T> T during(Supplier<T> call) {
        check();
        return await(Parallel.start(call));
    }

    private <T> T await(CompletableFuture<T> call) {
        CompletableFuture.anyOf(call, reason).exceptionally(_ -> true).join();
        check();
        return Parallel.await(call);
    }
}
