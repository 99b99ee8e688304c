package io.sluice.spark.sink;

import io.sluice.core.commit.Decision;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.load.LoadPlan;
import io.sluice.core.load.TaskLoader;
import io.sluice.spark.row.RowCopier;
import io.sluice.spark.row.SparkTasks;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One load. Spark hands over the result of exactly one attempt of each task, and only those parts are committed; so a
 * retried or speculated task needs no coordination.
 */
final class SluiceBatchWrite implements BatchWrite {
    private static final Logger LOG = LoggerFactory.getLogger(SluiceBatchWrite.class);

    private final LoadPlan plan;
    private final StructType schema;
    private boolean committing;

    SluiceBatchWrite(LoadPlan plan, StructType schema) {
        this.plan = plan;
        this.schema = schema;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
        Writers writers = new Writers(plan, schema);
        writers.createWriter(0, 0); // fails here, and at once, if the schema does not suit the table
        plan.committer().begin();
        return writers;
    }

    @Override
    public boolean useCommitCoordinator() {
        return false;
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
        committing = true;
        Decision done = plan.committer()
                .commit(Arrays.stream(messages)
                        .flatMap(message -> ((Uploaded) message).parts().stream())
                        .toList());
        LOG.info(
                "load {} attached {} rows in {} parts",
                plan.committer().load().id(),
                done.rows(),
                done.parts().size());
    }

    /** Spark also calls this after a failed commit, which has already done all that is safe. */
    @Override
    public void abort(WriterCommitMessage[] messages) {
        if (!committing) {
            plan.committer().settle();
        }
    }

    private record Uploaded(List<StagedPart> parts) implements WriterCommitMessage {}

    private record Writers(LoadPlan plan, StructType schema) implements DataWriterFactory {
        @Override
        public DataWriter<InternalRow> createWriter(int partition, long taskId) {
            TaskLoader task = SparkTasks.besideQuery(plan, partition);
            return new Writer(task, new RowCopier(plan, task, schema, Map.of()));
        }
    }

    private record Writer(TaskLoader task, RowCopier copier) implements DataWriter<InternalRow> {
        @Override
        public void write(InternalRow row) {
            copier.add(row);
        }

        @Override
        public WriterCommitMessage commit() {
            return new Uploaded(task.finish());
        }

        @Override
        public void abort() {
            // What this attempt uploaded is in no decision, and is deleted when the load ends.
        }

        @Override
        public void close() {}
    }
}
