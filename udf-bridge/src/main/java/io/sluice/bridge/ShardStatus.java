package io.sluice.bridge;

/** What one shard's sidecar holds of a dataset. */
public record ShardStatus(String node, long rows, long users, long bytes) {
    static final String STRUCTURE = "node String, rows UInt64, users UInt64, bytes UInt64";
}
