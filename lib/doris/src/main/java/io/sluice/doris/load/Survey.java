package io.sluice.doris.load;

import io.sluice.core.load.RowSink;
import io.sluice.doris.rows.Batches;
import io.sluice.doris.rows.PartitionFinder;
import io.sluice.doris.table.Partitioning;
import java.io.Serializable;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A pass that only reads: for a task's digest, and the partitions that it has rows for. */
record Survey(Plan plan, @Nullable Partitioning partitioning) implements Tasks.Work<Survey.Result> {
    record Result(long digest, Set<Partitioning.Partition> partitions) implements Serializable {}

    @Override
    public Result run(int task, String attempt, Consumer<RowSink> feed) {
        PartitionFinder finder = partitioning == null ? null : new PartitionFinder(partitioning);
        Batches batches = plan.batches(finder == null ? (columns, rows) -> {} : finder);
        feed.accept(batches);
        batches.flush();
        return new Result(batches.digest(), finder == null ? Set.of() : finder.found());
    }
}
