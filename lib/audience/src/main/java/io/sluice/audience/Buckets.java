package io.sluice.audience;

import io.sluice.core.SluiceException;
import io.sluice.core.load.Task;
import io.sluice.core.load.TaskLoader;
import java.io.Serializable;
import java.util.List;

/** A build's rows, and the means to go through them bucket by bucket, more than once if need be. */
public interface Buckets {
    /** Of one attempt, whose bitmaps therefore fit the ids that it handed out. */
    record Results(Task.Result ids, Task.Result bitmaps) implements Serializable {}

    /**
     * One pass, which feeds two loads.
     *
     * @param known the ids that were handed out before
     * @param unique whether each user must have only one row
     */
    record Job(Task ids, Task bitmaps, Dictionary known, long version, boolean unique) implements Serializable {
        public void feed(List<Bucket> buckets, TaskLoader idLoader, TaskLoader bitmapLoader) {
            int[][] positions = known.positions(buckets);
            for (Bucket bucket : buckets) {
                if (unique && bucket.userOfRow.size() > bucket.users.size()) {
                    throw new SluiceException(
                            "a user has several rows; give a wide table one row for each, or use the long form");
                }
                known.handOut(bucket, positions[bucket.number], idLoader);
                new BitmapRows(version).feed(bucket, positions[bucket.number], bitmapLoader);
            }
        }
    }

    /** Each bucket, also one without rows, is in exactly one of the results. */
    List<Results> run(Job job);
}
