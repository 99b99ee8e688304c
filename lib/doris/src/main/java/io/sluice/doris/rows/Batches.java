package io.sluice.doris.rows;

import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.RowDigest;
import io.sluice.core.load.RowSink;
import io.sluice.doris.table.Mapping;
import java.util.List;
import java.util.stream.IntStream;

/** Collects a task's rows, and hands them on in batches small enough to stay in the processor's cache. */
public final class Batches implements RowSink {
    private static final int BATCH_ROWS = 4096;
    private static final int BATCH_BYTES = 8 << 20;
    private static final int ROWS_BETWEEN_CHECKS = 32;

    public interface Reader {
        void read(List<Cells> columns, int rows);
    }

    private final ColumnInputs inputs;
    private final List<Cells> columns;
    private final Reader reader;
    private int held;
    private long rows;
    private long digest;

    public Batches(Mapping mapping, ColumnInputs inputs, Reader reader) {
        this.inputs = inputs;
        this.reader = reader;
        this.columns = IntStream.range(0, inputs.count())
                .mapToObj(i -> new Cells(
                        inputs.column(i).name(),
                        inputs.column(i).type(),
                        mapping.sent().get(i).nullable(),
                        inputs.block().vectors().get(i),
                        inputs.writer(i)))
                .toList();
    }

    @Override
    public ColumnInputs inputs() {
        return inputs;
    }

    @Override
    public void rowsAdded(int count) {
        held += count;
        if (held >= BATCH_ROWS
                || ((count > 1 || held % ROWS_BETWEEN_CHECKS == 0)
                        && inputs.block().usedBytes() >= BATCH_BYTES)) {
            flush();
        }
    }

    public void flush() {
        if (held > 0) {
            reader.read(columns, held);
            rows += held;
            digest += RowDigest.of(inputs.block());
            held = 0;
            inputs.clear();
            columns.forEach(Cells::clear);
        }
    }

    public long rows() {
        return rows;
    }

    public long digest() {
        return digest;
    }
}
