package io.sluice.spark.run;

import io.sluice.core.SluiceException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.RowSink;
import io.sluice.spark.row.Reading;
import io.sluice.spark.row.RowCopier;
import java.io.Serializable;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.shuffle.FetchFailedException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.trees.UnaryLike;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.LeafExecNode;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Seq;

/**
 * A DataFrame's rows, as column batches where its source has them.
 *
 * @param readings for the fields that hold something else than their Spark type says
 * @param rows how many there are, or 0 if that is not known
 * @param failures adds to an error what the task knows of its source
 */
public record FrameScan(
        JavaRDD<?> items,
        StructType schema,
        Map<String, Reading> readings,
        long rows,
        double heapShare,
        Failures failures)
        implements Scan {
    /** About what one task turns into full-sized parts. */
    private static final long TASK_BYTES = 512 << 20;

    private static final int MAX_WAVES = 8;

    /** Where executors come and go, those of the moment say little. */
    private static final int MIN_DYNAMIC_SLOTS = 64;

    public interface Failures extends Serializable {
        SluiceException explain(Exception cause);
    }

    /** For a query of the user's. Each task writes its own parts, so many small tasks are joined into few. */
    public static FrameScan ofQuery(Dataset<Row> data) {
        FrameScan scan = of(data, Map.of(), SparkTasks.BESIDE_QUERY, SparkInput::explain);
        SparkContext context = scan.items.context();
        int slots = Math.max(
                context.defaultParallelism(),
                context.getConf().getBoolean("spark.dynamicAllocation.enabled", false) ? MIN_DYNAMIC_SLOTS : 1);
        double bySize =
                data.queryExecution().optimizedPlan().stats().sizeInBytes().doubleValue() / TASK_BYTES;
        int tasks = slots * (int) Math.max(1, Math.min(MAX_WAVES, Math.ceil(bySize / slots)));
        return scan.tasks() <= tasks ? scan : scan.over(scan.items.coalesce(tasks));
    }

    /** The same rows from other tasks. */
    public FrameScan over(JavaRDD<?> other) {
        return new FrameScan(other, schema, readings, rows, heapShare, failures);
    }

    public FrameScan withRows(long count) {
        return new FrameScan(items, schema, readings, count, heapShare, failures);
    }

    public static FrameScan of(Dataset<Row> data, Map<String, Reading> readings, double heapShare, Failures failures) {
        // A stream's progress counts the input rows in the nodes of the executed plan.
        SparkPlan source = source(
                data.isStreaming()
                        ? data.queryExecution().executedPlan()
                        : data.queryExecution().sparkPlan());
        boolean batches = source instanceof LeafExecNode
                && source.supportsColumnar()
                && Set.of(source.schema().fieldNames()).equals(new HashSet<>(List.of(data.columns())))
                && source.schema().size() == data.columns().length;
        return batches
                ? new FrameScan(source.executeColumnar().toJavaRDD(), source.schema(), readings, 0, heapShare, failures)
                : new FrameScan(
                        data.queryExecution().toRdd().toJavaRDD(), data.schema(), readings, 0, heapShare, failures);
    }

    /** What lies below the steps that only pass columns on. They are matched by name, so their order does not matter. */
    private static SparkPlan source(SparkPlan plan) {
        boolean passesOn = plan instanceof WholeStageCodegenExec
                || plan instanceof InputAdapter
                || plan instanceof ColumnarToRowExec
                || (plan instanceof ProjectExec project && keepsColumns(project));
        return passesOn ? source((SparkPlan) ((UnaryLike<?>) plan).child()) : plan;
    }

    private static boolean keepsColumns(ProjectExec project) {
        // The list's own accessor has another return type in each Scala version.
        for (var each = ((Seq<?>) project.productElement(0)).iterator(); each.hasNext(); ) {
            Object column = each.next();
            if (!(column instanceof Attribute
                    || (column instanceof Alias alias
                            && alias.child() instanceof Attribute from
                            && from.name().equals(alias.name())))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void check(ColumnInputs table) {
        var unused = new RowCopier(table, schema, readings);
    }

    @Override
    public int tasks() {
        return items.getNumPartitions();
    }

    @Override
    public <R> JavaRDD<R> run(Loader<R> loader) {
        // The record itself, with its RDD, must stay on the driver.
        Feeder feeder = new Feeder(schema, readings, rows / Math.max(1, tasks()), failures);
        double share = heapShare;
        return items.mapPartitions(own ->
                List.of(loader.load(share, sink -> feeder.feed(own, sink))).iterator());
    }

    private record Feeder(StructType schema, Map<String, Reading> readings, long rows, Failures failures)
            implements Serializable {
        void feed(Iterator<?> items, RowSink sink) {
            RowCopier copier = new RowCopier(sink.inputs(), schema, readings);
            sink.expect(rows);
            try {
                while (items.hasNext()) {
                    Object item = items.next();
                    sink.rowsAdded(
                            item instanceof ColumnarBatch batch ? copier.add(batch) : copier.add((InternalRow) item));
                }
            } catch (Exception e) {
                // Spark must see its own failures as they are: after a lost shuffle block it reruns the stage before.
                if (e instanceof FetchFailedException || e instanceof TaskKilledException) {
                    throw e;
                }
                throw failures.explain(e);
            }
        }
    }
}
