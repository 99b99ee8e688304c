package io.sluice.doris.routine;

import io.sluice.core.SluiceException;
import java.time.Duration;

/**
 * What a job did over a stretch of time.
 *
 * @param arrivingRowsPerSecond what was loaded, plus the growth of the lag
 * @param taskSeconds from one commit of a task to its next
 * @param leastLag the smaller of the lags at its start and its end
 */
public record Sample(
        Batching batching,
        int partitions,
        double rowsPerSecond,
        double arrivingRowsPerSecond,
        double bytesPerRow,
        double taskSeconds,
        long leastLag,
        long lag) {
    public static Sample between(JobStatus first, JobStatus last, Duration apart) {
        double rows = (double) (last.loadedRows() - first.loadedRows());
        long commits = last.committedTasks() - first.committedTasks();
        if (!first.runs() || !last.runs()) {
            throw new SluiceException("the job is " + (first.runs() ? last : first).state() + ": "
                    + (first.runs() ? last : first).reason());
        }
        if (rows <= 0 || commits <= 0 || !first.batching().equals(last.batching())) {
            throw new SluiceException(
                    "the job loaded nothing, or was changed, while it was watched; try a longer --window");
        }
        // Counts move by whole batches, so the time between commits fits them better than the clock. Some versions
        // sum up the tasks' times instead, which is then far off.
        double clock = apart.toMillis() / 1000.0;
        double counted = (last.taskMillis() - first.taskMillis()) / 1000.0;
        double seconds = counted > clock / 1.5 && counted < clock * 1.5 ? counted : clock;
        int tasks = Math.min(last.batching().tasks(), last.partitions());
        return new Sample(
                last.batching(),
                last.partitions(),
                rows / seconds,
                Math.max(0, (rows + (double) (last.lag() - first.lag())) / seconds),
                (double) (last.receivedBytes() - first.receivedBytes()) / rows,
                seconds * tasks / (double) commits,
                Math.min(first.lag(), last.lag()),
                last.lag());
    }

    int tasks() {
        return Math.min(batching.tasks(), partitions);
    }
}
