package io.sluice.spark.run;

import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.RowSink;
import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;

/** Rows of one kind that a load reads. */
public interface Scan {
    /** What a task does with its rows. */
    interface Loader<R> extends Serializable {
        /** @param heapShare for the buffers of all tasks in the executor */
        R load(double heapShare, Consumer<RowSink> feed);
    }

    /** Fails if what is known of the rows does not suit the table. */
    void check(ColumnInputs table);

    /** How many tasks read it. */
    int tasks();

    <R> JavaRDD<R> run(Loader<R> loader);
}
