package io.sluice.rebalance.run;

import java.time.Duration;
import java.util.Collections;
import java.util.PriorityQueue;
import java.util.Queue;

/** Shares a limit between transfers: it is cut into lanes, and each transfer books one for as long as its bytes take. */
final class Bandwidth {
    /** What one connection can be trusted to fill. */
    private static final long LANE_BYTES_PER_SECOND = 100_000_000;

    /** When each lane is next free. */
    private final Queue<Long> lanes = new PriorityQueue<>();

    private final long rate;

    Bandwidth(long bytesPerSecond, int maxTransfers) {
        int count = Math.clamp(Math.ceilDiv(bytesPerSecond, LANE_BYTES_PER_SECOND), 1, maxTransfers);
        lanes.addAll(Collections.nCopies(count, System.nanoTime()));
        rate = bytesPerSecond / count;
    }

    /** Of one transfer; 0 for no limit. */
    long bytesPerSecond() {
        return rate;
    }

    /** Returns how long the transfer must wait. */
    synchronized Duration book(long bytes) {
        long now = System.nanoTime();
        long start = Math.max(now, lanes.remove());
        lanes.add(rate == 0 ? now : start + (long) (1e9 * (double) bytes / (double) rate));
        return Duration.ofNanos(start - now);
    }
}
