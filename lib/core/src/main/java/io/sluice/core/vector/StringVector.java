package io.sluice.core.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Byte strings, each behind its varint length, as ClickHouse stores and sends them. */
public final class StringVector implements ScalarVector {
    private static final int GATHER_BATCH = 256;

    private final ByteSink data = new ByteSink();
    private final IntList offsets = new IntList();

    public StringVector() {
        offsets.add(0);
    }

    public ByteSink data() {
        return data;
    }

    public void add(byte[] source, int from, int length) {
        data.writeVarint(length);
        data.write(source, from, length);
        offsets.add(data.size());
    }

    public void read(ByteSource in) throws IOException {
        int length = in.readCount(Integer.MAX_VALUE);
        data.writeVarint(length);
        in.readInto(data, length);
        offsets.add(data.size());
    }

    /** Where a value's own bytes begin in {@link #data}. */
    public int start(int row) {
        int at = offsets.get(row);
        while (data.array()[at] < 0) {
            at++;
        }
        return at + 1;
    }

    public int end(int row) {
        return offsets.get(row + 1);
    }

    public String getString(int row) {
        return new String(data.array(), start(row), end(row) - start(row), UTF_8);
    }

    /** Appends {@code source}'s value of each of the first {@code count} rows listed. */
    public void addAll(StringVector source, int[] rows, int count) {
        int[] bounds = source.offsets.array();
        int first = offsets.size();
        int[] ends = offsets.extend(count);
        long end = data.size();
        for (int i = 0; i < count; i++) {
            end += bounds[rows[i] + 1] - bounds[rows[i]];
            ends[first + i] = (int) end;
        }
        byte[] from = source.data.array();
        byte[] to = data.reserve(end - data.size());
        for (int i = 0; i < count; i++) {
            ByteSink.copy(from, bounds[rows[i]], to, ends[first + i - 1], ends[first + i] - ends[first + i - 1]);
        }
        data.advance((int) end - data.size());
    }

    /**
     * Writes, for each i in {@code [from, to)}, the rows from {@code starts[i]} up to {@code ends[i]}, or that one row if
     * there are no ends. The rows lie anywhere in memory, so the offsets are fetched first, then the bytes are touched,
     * and only then copied: the first two loops have no branch, and so their cache misses overlap.
     */
    public void gather(int[] starts, int @Nullable [] ends, int from, int to, ByteSink out) {
        int[] bounds = offsets.array();
        int[] spans = new int[2 * GATHER_BATCH];
        for (int batch = from; batch < to; batch += GATHER_BATCH) {
            int count = Math.min(GATHER_BATCH, to - batch);
            for (int i = 0; i < count; i++) {
                spans[2 * i] = bounds[starts[batch + i]];
                spans[2 * i + 1] = bounds[ends == null ? starts[batch + i] + 1 : ends[batch + i]];
            }
            copySpans(spans, count, out);
        }
    }

    private void copySpans(int[] spans, int count, ByteSink out) {
        byte[] source = data.array();
        long total = 0;
        int touched = 0;
        for (int i = 0; i < count; i++) {
            total += spans[2 * i + 1] - spans[2 * i];
            touched += source[spans[2 * i]] + source[spans[2 * i + 1]];
        }
        byte[] target = out.reserve(total);
        int at = out.size();
        target[at + (int) total] = (byte) touched; // into the slack, only so that the loads are not optimized away
        for (int i = 0; i < count; i++) {
            int length = spans[2 * i + 1] - spans[2 * i];
            ByteSink.copy(source, spans[2 * i], target, at, length);
            at += length;
        }
        out.advance((int) total);
    }

    @Override
    public int compare(int rowA, int rowB) {
        return Arrays.compareUnsigned(data.array(), start(rowA), end(rowA), data.array(), start(rowB), end(rowB));
    }

    @Override
    public void writeValue(int row, ByteSink out) {
        out.write(data.array(), offsets.get(row), end(row) - offsets.get(row));
    }

    @Override
    public void addFrom(ColumnVector source, int row) {
        source.writeValue(row, data);
        offsets.add(data.size());
    }

    @Override
    public void addFrom(ColumnVector source, int[] rows) {
        addAll((StringVector) source, rows, rows.length);
    }

    @Override
    public void addZero() {
        data.writeByte(0);
        offsets.add(data.size());
    }

    @Override
    public int size() {
        return offsets.size() - 1;
    }

    @Override
    public long usedBytes() {
        return data.size() + 4L * size();
    }

    @Override
    public void reserveFactor(double factor) {
        data.reserveFactor(factor);
        offsets.reserveFactor(factor);
    }

    @Override
    public void reorder(int first, int[] sources, ByteSink scratch) {
        int[] old = offsets.reorderOffsets(first, sources);
        int[] bounds = offsets.array();
        int start = old[0];
        int bytes = old[sources.length] - start;
        scratch.clear();
        scratch.write(data.array(), start, bytes);
        byte[] both = scratch.reserve(bytes);
        for (int i = 0; i < sources.length; i++) {
            int at = bounds[first + i];
            ByteSink.copy(both, old[sources[i]] - start, both, bytes + at - start, bounds[first + i + 1] - at);
        }
        System.arraycopy(both, bytes, data.array(), start, bytes);
    }

    @Override
    public long heldBytes() {
        return data.array().length + offsets.heldBytes();
    }

    @Override
    public void release() {
        data.release();
        offsets.shrink(1);
    }

    @Override
    public void clear() {
        data.clear();
        offsets.truncate(1);
    }
}
