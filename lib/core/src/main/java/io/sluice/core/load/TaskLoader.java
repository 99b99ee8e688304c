package io.sluice.core.load;

import io.sluice.core.eval.Evaluator;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ColumnVector;
import java.nio.file.Path;

/**
 * One task's share of a load. The caller appends rows through {@link #inputs}. When they fill the budget, they are
 * completed as an INSERT would complete them, and handed to a {@link Shipper}.
 */
public final class TaskLoader implements RowSink, AutoCloseable {
    private static final int ROWS_BETWEEN_CHECKS = 32;

    /** The sorter's arrays, and some room for computed keys. */
    private static final int SORT_BYTES_PER_ROW = 28;

    /** Until the size of a computed column is known. */
    private static final int GUESSED_COLUMN_BYTES = 32;

    /** Once the buffer is this far filled, each vector is given its likely final size. */
    private static final int RESERVE_AT_FRACTION = 16;

    private static final double RESERVE_MARGIN = 1.04;
    private static final double MAX_OVERSHOOT = 1.15;

    private final Task task;
    private final long bufferBytes;
    private final ColumnInputs inputs;
    private final Block block;
    private final Completion completion;
    private final Shipper shipper;
    private long extraBytesPerRow;
    private int rows;
    private int nextCheck;
    private long expectedRows;
    private double reserveAtBytes;
    private long digest;
    private byte[] sample = {};

    /** @param spillDirectory where rows wait that are too few for a part so far */
    public TaskLoader(Task task, int number, long bufferBytes, Path spillDirectory) {
        LoadPlan plan = task.plan();
        Evaluator evaluator =
                new Evaluator(task.uplink().server(number), plan.rules().scope());
        this.task = task;
        this.bufferBytes = bufferBytes;
        this.reserveAtBytes = (double) bufferBytes / RESERVE_AT_FRACTION;
        this.inputs = new ColumnInputs(plan);
        this.block = inputs.block();
        this.completion = new Completion(plan, evaluator);
        this.shipper = new Shipper(plan, task.uplink(), evaluator, new Spill(spillDirectory, bufferBytes));
        this.extraBytesPerRow = SORT_BYTES_PER_ROW
                + GUESSED_COLUMN_BYTES
                        * plan.rules().columns().stream()
                                .filter(column -> column.isStored()
                                        && !column.defaultKind().isEmpty())
                                .count();
    }

    @Override
    public ColumnInputs inputs() {
        return inputs;
    }

    @Override
    public void expect(long count) {
        expectedRows = count + count / 8;
    }

    @Override
    public void rowsAdded(int count) {
        rows += count;
        if (rows >= nextCheck) {
            long used = block.usedBytes() + rows * extraBytesPerRow;
            if (block.heldBytes() + rows * extraBytesPerRow > MAX_OVERSHOOT * bufferBytes) {
                // The rows have changed their shape, and the room that some vectors hold no longer fits them.
                flush(false);
                block.vectors().forEach(ColumnVector::release);
                reserveAtBytes = (double) bufferBytes / RESERVE_AT_FRACTION;
            } else if (used >= bufferBytes) {
                flush(false);
            } else if (used >= reserveAtBytes) {
                double toFull = (double) bufferBytes / used;
                double factor = rows < expectedRows ? Math.min(toFull, (double) expectedRows / rows) : toFull;
                block.vectors().forEach(vector -> vector.reserveFactor(RESERVE_MARGIN * factor));
                reserveAtBytes = factor * used;
            }
            nextCheck = rows + ROWS_BETWEEN_CHECKS;
        }
    }

    /** Uploads the remaining rows. */
    public Task.Result finish() {
        flush(true);
        return new Task.Result(shipper.parts(), digest, sample);
    }

    @Override
    public void close() {
        shipper.close();
    }

    private void flush(boolean last) {
        if (block.vectors().stream().anyMatch(vector -> vector.size() != rows)) {
            throw new IllegalStateException(rows + " rows were ended, but a column has another number of values");
        }
        digest += task.digests() ? RowDigest.of(block) : 0;
        if (task.uploads()) {
            Block stored = rows == 0 ? completion.empty(inputs) : completion.complete(inputs);
            if (rows > 0) {
                extraBytesPerRow = SORT_BYTES_PER_ROW
                        + stored.vectors().stream()
                                        .filter(vector -> !block.vectors().contains(vector))
                                        .mapToLong(ColumnVector::heldBytes)
                                        .sum()
                                / rows;
                sample = task.samples() && sample.length == 0 ? SampleCheck.take(stored) : sample;
            }
            shipper.ship(stored, last);
        }
        inputs.clear();
        rows = 0;
    }
}
