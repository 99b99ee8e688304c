package io.sluice.spark.run;

import io.sluice.core.SluiceException;
import io.sluice.core.load.DirectUplink;
import io.sluice.core.load.LoadRun;
import io.sluice.core.load.Task;
import io.sluice.core.plan.LoadPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Spark hands over the result of exactly one attempt of each task, and only those parts are committed; so a retried or
 * speculated task needs no coordination.
 *
 * @param stageDirectory if executors cannot reach the nodes
 */
public record SparkInput(
        JavaSparkContext context, List<Scan> scans, Optional<String> digest, Optional<String> stageDirectory)
        implements LoadRun.Input {
    @Override
    public void check(LoadPlan plan) {
        scans.forEach(scan -> scan.check(plan));
    }

    @Override
    public List<Task.Result> run(Task task) {
        DirectUplink direct = (DirectUplink) task.uplink();
        if (stageDirectory.isEmpty()) {
            return collect(task.through(direct.sharedBy(Math.min(
                    context.defaultParallelism(),
                    scans.stream().mapToInt(Scan::tasks).sum()))));
        }
        try (Relay relay = new Relay(stageDirectory.get(), context.hadoopConfiguration(), direct)) {
            return relay.forwarded(collect(task.through(relay.uplink())));
        } catch (IOException | UncheckedIOException e) {
            throw new SluiceException(
                    "cannot use the stage directory " + stageDirectory.get() + ": "
                            + explain(e).getMessage(),
                    e);
        }
    }

    /** Sluice's own message from under Spark's wrappers, or else the first line of the root cause. */
    public static SluiceException explain(Throwable failure) {
        Throwable cause = failure;
        while (!(cause instanceof SluiceException) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof SluiceException own) {
            return own;
        }
        String message = cause.getMessage() == null || cause instanceof Error ? cause.toString() : cause.getMessage();
        return new SluiceException(message.lines().findFirst().orElse(message), failure);
    }

    private List<Task.Result> collect(Task task) {
        try {
            return List.copyOf(scans.stream()
                    .map(scan -> scan.run(task))
                    .reduce(JavaRDD::union)
                    .orElseGet(context::emptyRDD)
                    .collect());
        } catch (Exception e) { // Spark throws checked exceptions that it does not declare
            throw explain(e);
        }
    }
}
