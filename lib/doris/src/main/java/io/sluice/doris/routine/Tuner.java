package io.sluice.doris.routine;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Proposes a job's batching, as a pure function. It never lowers a setting: a job that keeps up does not show what it
 * could do with less, and a guess would undo itself at the next burst. So repeated proposals cannot oscillate.
 */
public final class Tuner {
    private static final double HEADROOM = 1.25;
    private static final double CATCH_UP_SECONDS = 900;
    /** What a task is taken to manage until a backlog shows its real speed. */
    private static final double ASSUMED_TASK_BYTES = 5e6;

    private static final int MAX_TASKS = 256;
    private static final long MAX_SECONDS = 60;
    /** Of a task's time, the most that should go into scheduling and committing. */
    private static final double MAX_OVERHEAD = 0.25;

    /** @param reasons one for each change, and for a target that is out of reach */
    public record Proposal(Batching batching, List<String> reasons) {}

    private Tuner() {}

    public static Proposal propose(Sample sample, double targetRowsPerSecond) {
        Batching now = sample.batching();
        List<String> reasons = new ArrayList<>();
        // A job that keeps up still lags by the batches under way.
        boolean behind = sample.leastLag() > 2 * sample.rowsPerSecond() * sample.taskSeconds();
        double measured = sample.rowsPerSecond() / sample.tasks();
        double perTask = behind ? measured : Math.max(measured, ASSUMED_TASK_BYTES / sample.bytesPerRow());
        double demand = Math.max(
                targetRowsPerSecond, behind ? sample.arrivingRowsPerSecond() + sample.lag() / CATCH_UP_SECONDS : 0);

        double batchRows = measured * sample.taskSeconds();
        boolean cutShort = batchRows > 0.9 * now.rows() || batchRows * sample.bytesPerRow() > 0.9 * now.bytes();
        boolean mostlyOverhead =
                behind && now.seconds() < Math.min(MAX_SECONDS, (1 - MAX_OVERHEAD) * sample.taskSeconds());
        int tasks = now.tasks();
        // Short batches hide a task's speed, so they are mended before tasks are added.
        if (perTask * sample.tasks() < demand && !mostlyOverhead && !(behind && cutShort && canGrow(sample))) {
            int needed = (int) Math.ceil(HEADROOM * demand / perTask);
            tasks = Math.max(tasks, Math.min(needed, Math.min(MAX_TASKS, sample.partitions())));
            reasons.add(String.format(
                    Locale.ROOT,
                    "%,.0f rows/s take %d tasks of %,.0f each, %s",
                    demand,
                    needed,
                    perTask,
                    behind ? "as measured under a backlog" : "which is assumed, since the job keeps up"));
            if (needed > sample.partitions()) {
                reasons.add(
                        "the topic has only " + sample.partitions() + " partitions, and a task needs one of its own");
            }
        }

        long seconds = Math.max(
                now.seconds(),
                Math.min(
                        MAX_SECONDS,
                        Math.max(
                                Math.min(tasks, sample.partitions()),
                                mostlyOverhead
                                        ? (long) Math.ceil((sample.taskSeconds() - now.seconds()) / MAX_OVERHEAD)
                                        : 0)));
        if (seconds > now.seconds()) {
            reasons.add(
                    mostlyOverhead
                            ? "over a quarter of a task's time goes into scheduling and committing"
                            : "more than a commit a second makes versions faster than Doris likes to compact them");
        }

        double fullBatch = Math.max(measured, demand / Math.min(tasks, sample.partitions())) * seconds;
        long rows = raised(now.rows(), fullBatch, Long.MAX_VALUE);
        long bytes = raised(now.bytes(), fullBatch * sample.bytesPerRow(), Batching.MAX_BYTES);
        if (rows > now.rows() || bytes > now.bytes()) {
            reasons.add("a batch should end by its interval, and not by its size");
        }
        return new Proposal(new Batching(seconds, rows, bytes, tasks), reasons);
    }

    private static boolean canGrow(Sample sample) {
        return sample.batching().bytes() < Batching.MAX_BYTES
                && sample.taskSeconds() < sample.batching().seconds();
    }

    /** Twice what is needed, so that noise does not ask for more at once. */
    private static long raised(long limit, double needed, long most) {
        return needed <= limit ? limit : Math.max(limit, (long) Math.min((double) most, Math.ceil(2 * needed)));
    }
}
