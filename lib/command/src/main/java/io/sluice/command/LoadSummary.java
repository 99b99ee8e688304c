package io.sluice.command;

import java.util.Locale;

/**
 * What a finished load reports.
 *
 * @param bytes the size of the parts
 * @param time from the end of Spark's start-up to the last attach
 */
public record LoadSummary(
        String loadId, String table, String route, long rows, int parts, int shards, long bytes, Timing time) {
    public String text() {
        return String.format(
                Locale.ROOT,
                "Loaded %,d rows into %s in %.1f s (%,.0f rows/s)%n  route    %s%n  parts    %,d on %d %s, %s%n  load id  %s",
                rows,
                table,
                time.wallSeconds(),
                rows / time.wallSeconds(),
                route,
                parts,
                shards,
                shards == 1 ? "shard" : "shards",
                Units.bytes(bytes),
                loadId);
    }
}
