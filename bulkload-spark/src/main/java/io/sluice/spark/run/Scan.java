package io.sluice.spark.run;

import io.sluice.core.load.Task;
import io.sluice.core.plan.LoadPlan;
import org.apache.spark.api.java.JavaRDD;

/** Rows of one kind that a load reads. */
public interface Scan {
    /** Fails if what is known of the rows does not suit the table. */
    void check(LoadPlan plan);

    /** How many tasks read it. */
    int tasks();

    JavaRDD<Task.Result> run(Task task);
}
