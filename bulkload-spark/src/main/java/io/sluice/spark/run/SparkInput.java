package io.sluice.spark.run;

import io.sluice.core.SluiceException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.DirectUplink;
import io.sluice.core.load.LoadRun;
import io.sluice.core.load.Task;
import io.sluice.core.plan.LoadPlan;
import io.sluice.doris.load.Tasks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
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
        implements LoadRun.Input, Tasks {
    @Override
    public void check(LoadPlan plan) {
        check(() -> new ColumnInputs(plan));
    }

    @Override
    public void check(Supplier<ColumnInputs> table) {
        scans.forEach(scan -> scan.check(table.get()));
    }

    @Override
    public int count() {
        return scans.stream().mapToInt(Scan::tasks).sum();
    }

    @Override
    public int slots() {
        return Math.min(context.defaultParallelism(), count());
    }

    @Override
    public <R> List<R> run(Work<R> work, List<Integer> tasks) {
        return collect(
                (heapShare, feed) -> work.run(
                        TaskContext.getPartitionId(),
                        TaskContext.get().stageAttemptNumber() + "-"
                                + TaskContext.get().attemptNumber(),
                        feed),
                tasks.stream().mapToInt(Integer::intValue).toArray());
    }

    @Override
    public List<Task.Result> run(Task task) {
        DirectUplink direct = (DirectUplink) task.uplink();
        if (stageDirectory.isEmpty()) {
            return collect(task.through(direct.sharedBy(slots())));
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
        return collect(
                (heapShare, feed) -> SparkTasks.run(task, heapShare, feed::accept),
                IntStream.range(0, count()).toArray());
    }

    private <R> List<R> collect(Scan.Loader<R> loader, int[] tasks) {
        try {
            return Stream.of(scans.stream()
                            .map(scan -> scan.run(loader))
                            .reduce(JavaRDD::union)
                            .orElseGet(context::emptyRDD)
                            .collectPartitions(tasks))
                    .map(result -> result.get(0))
                    .toList();
        } catch (Exception e) { // Spark throws checked exceptions that it does not declare
            throw explain(e);
        }
    }
}
