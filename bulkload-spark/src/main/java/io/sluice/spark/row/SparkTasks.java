package io.sluice.spark.row;

import io.sluice.core.load.LoadPlan;
import io.sluice.core.load.TaskLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;

/** Sizes a task's buffer for the executor that it runs in. */
public final class SparkTasks {
    private static final String BUFFER_SETTING = "spark.sluice.bufferSize";
    private static final long MIN_BYTES = 16 << 20;
    private static final long MAX_BYTES = 768 << 20;

    private static final Pattern LOCAL_THREADS = Pattern.compile("local\\[(\\d+).*");

    private SparkTasks() {}

    /** For the load job, whose executors do nothing else. */
    public static TaskLoader alone(LoadPlan plan, int partition) {
        return loader(plan, partition, 0.5);
    }

    /** For the sink, where the query's own joins and sorts need the heap too. */
    public static TaskLoader besideQuery(LoadPlan plan, int partition) {
        return loader(plan, partition, 0.25);
    }

    private static TaskLoader loader(LoadPlan plan, int partition, double heapShare) {
        SparkConf conf = SparkEnv.get().conf();
        Matcher local = LOCAL_THREADS.matcher(conf.get("spark.master", ""));
        int slots = local.matches()
                ? Integer.parseInt(local.group(1))
                : conf.getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
        long share = Math.max(
                MIN_BYTES, Math.min(MAX_BYTES, (long) (Runtime.getRuntime().maxMemory() * heapShare) / slots));
        return new TaskLoader(plan, partition, conf.getSizeAsBytes(BUFFER_SETTING, share));
    }
}
