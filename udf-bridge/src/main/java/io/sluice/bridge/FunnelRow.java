package io.sluice.bridge;

/**
 * A row of the funnel view.
 *
 * @param segment empty, until there are breakdowns
 * @param step counted from 1
 * @param users those who reached at least this step
 */
public record FunnelRow(String segment, int step, long users) {
    static final String STRUCTURE = "segment String, step UInt8, users UInt64";
}
