package io.sluice.rebalance.pack;

/**
 * @param places the shard of each part afterwards
 * @param loads the bytes of each shard afterwards
 */
public record Packing(Packer packer, int[] places, long[] loads, long movedBytes, double cv) {}
