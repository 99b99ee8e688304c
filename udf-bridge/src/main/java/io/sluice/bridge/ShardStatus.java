package io.sluice.bridge;

/**
 * What one node's sidecar holds of a dataset.
 *
 * @param warm "all", "nothing", or the time from which rows are resident
 * @param engine where analyses can run: "cpu", or the GPU's name
 * @param exchanging whether it gathers its users' rows from all shards
 */
public record ShardStatus(
        String node,
        long rows,
        long users,
        long bytes,
        long budgetBytes,
        String warm,
        String engine,
        boolean exchanging) {}
