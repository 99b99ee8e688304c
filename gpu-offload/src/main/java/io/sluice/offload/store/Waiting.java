package io.sluice.offload.store;

import io.sluice.core.SluiceException;

/** Waits in short turns, so that a query that is cancelled or out of time stops waiting. */
public final class Waiting {
    private static final long TURN_MILLIS = 50;

    public interface Attempt {
        boolean within(long millis) throws InterruptedException;
    }

    private Waiting() {}

    /** @param checkpoint throws to end the wait */
    public static void until(Attempt attempt, Runnable checkpoint) {
        try {
            while (!attempt.within(TURN_MILLIS)) {
                checkpoint.run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SluiceException("interrupted", e);
        }
    }
}
