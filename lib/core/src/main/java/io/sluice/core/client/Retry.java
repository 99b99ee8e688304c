package io.sluice.core.client;

import io.sluice.core.Parallel;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Repeats a call that is safe to repeat and fails for a passing reason.
 *
 * @param patience how long to wait for a busy node; one that does not answer is given at most half a minute
 */
public record Retry(Duration patience) {
    private static final Duration MAX_SILENCE = Duration.ofSeconds(30);
    private static final long MAX_PAUSE_MILLIS = 2000;

    public <T> T call(Supplier<T> call) {
        long busyMillis = 0;
        long silentMillis = 0;
        for (long pause = 25; ; pause = Math.min(MAX_PAUSE_MILLIS, 2 * pause)) {
            long start = System.nanoTime();
            try {
                return call.get();
            } catch (HttpException e) {
                if (!e.isTransient()
                        || busyMillis + silentMillis >= patience.toMillis()
                        || silentMillis >= MAX_SILENCE.toMillis()) {
                    throw e;
                }
                Parallel.sleep(Duration.ofMillis(pause));
                // A long upload that broke off has not used up the patience.
                long spent = Math.min((System.nanoTime() - start) / 1_000_000, pause + 5000);
                if (e.status() == HttpException.BUSY) {
                    busyMillis += spent;
                } else {
                    silentMillis += spent;
                }
            }
        }
    }

    public void run(Runnable call) {
        var unused = call(() -> {
            call.run();
            return true;
        });
    }
}
