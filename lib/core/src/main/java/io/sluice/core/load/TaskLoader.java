package io.sluice.core.load;

import static java.util.stream.Collectors.joining;

import io.sluice.core.commit.Committer;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.part.PartWriter;
import io.sluice.core.sort.KeyRuns;
import io.sluice.core.sort.RowSorter;
import io.sluice.core.sort.SortedRuns;
import io.sluice.core.type.Column;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ScalarVector;
import io.sluice.core.vector.StringVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One task's share of a load. The caller appends rows to {@link #block}. When that fills its budget, the rows are
 * sorted by shard, partition and key, and each run of one shard and partition is streamed out as a part.
 */
public final class TaskLoader {
    private static final int ROWS_BETWEEN_CHECKS = 32;
    /** The sorter's arrays, and some room for computed keys. */
    private static final int SORT_BYTES_PER_ROW = 28;

    /** Once the buffer is this far filled, each vector is given its likely final size. */
    private static final int RESERVE_AT_FRACTION = 16;

    private static final double RESERVE_MARGIN = 1.04;
    private static final double MAX_OVERSHOOT = 1.15;

    private final LoadPlan plan;
    private final long bufferBytes;
    private final Evaluator evaluator;
    private final Block block;
    private final RowSorter sorter = new RowSorter();
    private final List<StagedPart> parts = new ArrayList<>();
    private int rows;
    private int nextCheck;
    private boolean reserved;

    /** @param task spreads the tasks' evaluation over the nodes */
    public TaskLoader(LoadPlan plan, int task, long bufferBytes) {
        this.plan = plan;
        this.bufferBytes = bufferBytes;
        this.evaluator = new Evaluator(plan.servers().get(task % plan.servers().size()));
        this.block = Block.empty(plan.columns());
    }

    public Block block() {
        return block;
    }

    /** To be called once every vector has the values of this many more rows. */
    public void rowsAdded(int count) {
        rows += count;
        if (rows >= nextCheck) {
            long used = block.usedBytes() + (long) rows * SORT_BYTES_PER_ROW;
            if (block.heldBytes() + (long) rows * SORT_BYTES_PER_ROW > MAX_OVERSHOOT * bufferBytes) {
                // The rows have changed their shape, and the room that some vectors hold no longer fits them.
                flush();
                block.vectors().forEach(ColumnVector::release);
                reserved = false;
            } else if (used >= bufferBytes) {
                flush();
            } else if (!reserved && used >= bufferBytes / RESERVE_AT_FRACTION) {
                reserved = true;
                block.vectors().forEach(vector -> vector.reserveFactor(RESERVE_MARGIN * bufferBytes / used));
            }
            nextCheck = rows + ROWS_BETWEEN_CHECKS;
        }
    }

    /** Uploads the remaining rows, and returns all of this task's parts. */
    public List<StagedPart> finish() {
        flush();
        return List.copyOf(parts);
    }

    private void flush() {
        if (block.rows() != rows) {
            throw new IllegalStateException(rows + " rows were ended, but the block has " + block.rows());
        }
        if (rows > 0) {
            upload(plan.keys().evaluate(evaluator, block));
            block.clear();
            rows = 0;
        }
    }

    private void upload(RowKeys.Values keys) {
        List<ScalarVector> partition = keys.partition().scalars();
        List<ScalarVector> placement =
                Stream.concat(keys.shard().stream(), partition.stream()).toList();
        List<ScalarVector> allKeys =
                Stream.concat(placement.stream(), keys.sorting().stream()).toList();
        int[] order = sorter.sort(allKeys, rows);
        SortedRuns.arrange(
                Stream.concat(block.vectors().stream(), allKeys.stream()).toList(), order, rows);

        KeyRuns runs = new KeyRuns(order, rows);
        placement.forEach(runs::splitBy);
        int[] bounds = runs.bounds();
        keys.sorting().forEach(runs::splitBy); // for its proof of the order: the engine would attach unsorted rows

        int[] firstRows = Arrays.stream(bounds, 0, bounds.length - 1)
                .map(position -> order[position])
                .toArray();
        List<String> partitionIds = partitionIds(keys.partition(), firstRows);
        PartWriter writer = new PartWriter(
                plan.layout(),
                block,
                order,
                partition,
                keys.sorting().subList(0, plan.keys().primaryKeyLength()));
        Committer committer = plan.committer();
        for (int part = 0; part < firstRows.length; part++) {
            int from = bounds[part];
            int to = bounds[part + 1];
            int shard = keys.shard().isEmpty()
                    ? 0
                    : (int) ((FixedVector) keys.shard().get(0)).getBits(firstRows[part]);
            parts.add(committer
                    .node(shard)
                    .upload(
                            committer.load().id(),
                            partitionIds.get(part),
                            to - from,
                            sink -> writer.write(from, to, sink)));
        }
    }

    private List<String> partitionIds(Block partition, int[] sampleRows) {
        if (partition.columns().isEmpty()) {
            return Collections.nCopies(sampleRows.length, "all");
        }
        Block values = Block.empty(partition.columns());
        for (int row : sampleRows) {
            for (int i = 0; i < values.columns().size(); i++) {
                values.scalar(i).addFrom(partition.scalar(i), row);
            }
        }
        String id =
                values.columns().stream().map(Column::name).collect(joining(", ", "CAST(partitionID(", ") AS String)"));
        StringVector ids = (StringVector)
                evaluator.evaluate(List.of(id), values, sampleRows.length).scalar(0);
        return IntStream.range(0, sampleRows.length).mapToObj(ids::getString).toList();
    }
}
