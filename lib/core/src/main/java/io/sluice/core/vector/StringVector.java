package io.sluice.core.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import java.io.IOException;
import java.util.Arrays;

/** Byte strings, each behind its varint length, as ClickHouse stores and sends them. */
public final class StringVector implements ScalarVector {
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

    /**
     * Writes the values of {@code rows[from..to)}. All offsets are fetched before any bytes: each loop then has
     * independent loads, whose cache misses overlap.
     */
    public void gather(int[] rows, int from, int to, ByteSink out, IntList scratch) {
        int count = to - from;
        scratch.truncate(0);
        int[] spans = scratch.extend(2 * count);
        int[] bounds = offsets.array();
        long total = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[from + i];
            int length = bounds[row + 1] - bounds[row];
            spans[2 * i] = bounds[row];
            spans[2 * i + 1] = length;
            total += length;
        }
        byte[] source = data.array();
        byte[] target = out.reserve(total);
        int at = out.size();
        for (int i = 0; i < count; i++) {
            ByteSink.copy(source, spans[2 * i], target, at, spans[2 * i + 1]);
            at += spans[2 * i + 1];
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
    public void addFrom(ScalarVector source, int row) {
        source.writeValue(row, data);
        offsets.add(data.size());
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
    public void clear() {
        data.clear();
        offsets.truncate(1);
    }
}
