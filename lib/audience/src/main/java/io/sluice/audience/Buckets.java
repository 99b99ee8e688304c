package io.sluice.audience;

import io.sluice.core.load.Task;
import io.sluice.core.load.TaskLoader;
import java.io.Serializable;
import java.util.List;

/** A build's rows, and the means to go through them bucket by bucket as often as it needs. */
public interface Buckets {
    /** Gives a loader the rows that follow from some buckets. */
    interface Work extends Serializable {
        void feed(List<Bucket> buckets, TaskLoader loader);
    }

    /** The result of exactly one attempt for each bucket, also for one without rows. */
    List<Task.Result> run(Task task, Work work);
}
