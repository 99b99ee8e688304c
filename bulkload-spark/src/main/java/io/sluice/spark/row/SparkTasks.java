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
    /** Vectors double as they grow, so a buffer can briefly take up to three times what it holds. */
    private static final int HEAP_SHARE = 4;

    private static final Pattern LOCAL_THREADS = Pattern.compile("local\\[(\\d+).*");

    private SparkTasks() {}

    public static TaskLoader loader(LoadPlan plan, int partition) {
        SparkConf conf = SparkEnv.get().conf();
        Matcher local = LOCAL_THREADS.matcher(conf.get("spark.master", ""));
        int slots = local.matches()
                ? Integer.parseInt(local.group(1))
                : conf.getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
        long share =
                Math.max(MIN_BYTES, Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARE / slots));
        return new TaskLoader(plan, partition, conf.getSizeAsBytes(BUFFER_SETTING, share));
    }
}
