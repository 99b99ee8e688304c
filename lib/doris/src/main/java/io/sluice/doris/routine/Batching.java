package io.sluice.doris.routine;

import java.util.Map;

/** When a task's batch ends, which is at the first limit that it reaches, and how many tasks run side by side. */
public record Batching(long seconds, long rows, long bytes, int tasks) {
    /** Doris's own limits on rows and bytes. It runs no more tasks than the topic has partitions. */
    public static final Batching DEFAULT = new Batching(30, 20_000_000, 1L << 30, 8);

    static final long MAX_BYTES = 10L << 30;

    Map<String, Object> properties() {
        return Map.of(
                "max_batch_interval",
                seconds,
                "max_batch_rows",
                rows,
                "max_batch_size",
                bytes,
                "desired_concurrent_number",
                tasks);
    }
}
