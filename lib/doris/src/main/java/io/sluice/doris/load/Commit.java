package io.sluice.doris.load;

import java.util.List;

/**
 * The decision to commit a load, as the journal holds it.
 *
 * @param step counts the load's records
 * @param run tells one try at the load from another
 * @param input the digest of all that was loaded
 * @param now what CURRENT_TIMESTAMP stood for
 * @param uploads one for each task
 * @param swaps empty unless it overwrites
 */
public record Commit(
        int step,
        String run,
        boolean overwrites,
        String input,
        String now,
        List<Upload> uploads,
        List<Swap> swaps,
        boolean done) {
    /** A temporary partition, and the one that it replaces. */
    public record Swap(String partition, String temporary, String temporaryId) {}

    public long rows() {
        return uploads.stream().mapToLong(Upload::rows).sum();
    }

    Commit next(List<Upload> current, boolean finished) {
        return new Commit(step + 1, run, overwrites, input, now, current, swaps, finished);
    }
}
