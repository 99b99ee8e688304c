package io.sluice.spark.run;

import io.sluice.core.load.Task;
import io.sluice.core.load.TaskLoader;
import io.sluice.core.protocol.StagedPart;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.OutputMetrics;

/** Runs one task in an executor, with a buffer that suits it. */
public final class SparkTasks {
    /** For the load job, whose executors do nothing else. */
    public static final double ALONE = 0.5;

    /** For the sink, where the query's own joins and sorts need the heap too. */
    public static final double BESIDE_QUERY = 0.25;

    private static final String BUFFER_SETTING = "spark.sluice.bufferSize";
    private static final long MIN_BYTES = 16 << 20;
    private static final long MAX_BYTES = 768 << 20;
    private static final Pattern LOCAL_THREADS = Pattern.compile("local\\[(\\d+).*");

    private SparkTasks() {}

    /** @param heapShare for the buffers of all tasks in the executor */
    public static Task.Result run(Task task, double heapShare, Consumer<TaskLoader> feed) {
        SparkConf conf = SparkEnv.get().conf();
        Matcher local = LOCAL_THREADS.matcher(conf.get("spark.master", ""));
        int slots = local.matches()
                ? Integer.parseInt(local.group(1))
                : conf.getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
        long share = Math.max(
                MIN_BYTES, Math.min(MAX_BYTES, (long) (Runtime.getRuntime().maxMemory() * heapShare) / slots));
        Path spill =
                SparkEnv.get().blockManager().diskBlockManager().localDirs()[0].toPath();
        try (TaskLoader loader =
                new TaskLoader(task, TaskContext.getPartitionId(), conf.getSizeAsBytes(BUFFER_SETTING, share), spill)) {
            feed.accept(loader);
            Task.Result result = loader.finish();
            show(
                    result.parts().stream()
                            .mapToLong(part -> part.content().inputRows())
                            .sum(),
                    result.parts().stream().mapToLong(StagedPart::bytes).sum());
            return result;
        }
    }

    /** In Spark's own pages. */
    private static void show(long rows, long bytes) {
        OutputMetrics shown = TaskContext.get().taskMetrics().outputMetrics();
        shown.setRecordsWritten(rows);
        shown.setBytesWritten(bytes);
    }
}
