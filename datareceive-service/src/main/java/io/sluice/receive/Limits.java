package io.sluice.receive;

/**
 * @param minFreeBytes an upload waits while the disk has less than this left
 */
public record Limits(int maxUploads, long maxPartBytes, long minFreeBytes) {
    public static final Limits DEFAULT = new Limits(32, 64L << 30, 1L << 30);
}
