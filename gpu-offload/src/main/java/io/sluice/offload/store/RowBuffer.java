package io.sluice.offload.store;

import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Timeline;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ScalarVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Rows as plain arrays, from which segments are made. */
final class RowBuffer {
    /** A run is cut into pieces of this size, which can be freed one by one. */
    private static final int PIECE_ROWS = 1 << 16;

    /** For each column but the time, and then the origins. */
    private final int[][] codes;

    private long[] ticks = {};
    private int size;

    RowBuffer(int columns) {
        codes = new int[columns + 1][0];
    }

    int size() {
        return size;
    }

    int[] codes(int column) {
        return codes[column];
    }

    int[] origins() {
        return codes[codes.length - 1];
    }

    long[] ticks() {
        return ticks;
    }

    /** Returns the first of the new rows. The arrays may be replaced. */
    int extend(int rows) {
        reserve(rows);
        size += rows;
        return size - rows;
    }

    void reserve(int rows) {
        if (size + rows > ticks.length) {
            int length = Bytes.grow(ticks.length, (long) size + rows);
            ticks = Arrays.copyOf(ticks, length);
            Arrays.setAll(codes, column -> column == Store.TIME ? codes[column] : Arrays.copyOf(codes[column], length));
        }
    }

    void clear() {
        size = 0;
    }

    /** Adds some rows of a segment, which are listed in order. */
    void add(Segment segment, int[] rows, Origins origins) {
        int at = extend(rows.length);
        long[] ends = segment.timeline().userEnds();
        int[] users = codes[Store.USER];
        for (int i = 0, word = 0, before = 0; i < rows.length; i++) {
            for (; word < rows[i] >>> 6; word++) {
                before += Long.bitCount(ends[word]);
            }
            users[at + i] = segment.users()[before + Long.bitCount(ends[word] & ~(-1L << rows[i]))];
            ticks[at + i] = segment.timeline().tick(rows[i]);
        }
        for (int column = Store.EVENT; column < codes.length; column++) {
            segment.column(column).gather(rows, codes[column], at);
        }
        int[] current = Arrays.stream(segment.origins()).map(origins::current).toArray();
        int[] own = origins();
        for (int row = at; row < size; row++) {
            own[row] = current[own[row]];
        }
    }

    List<Segment> toRun() {
        int[] order = RowOrder.byUser(codes[Store.USER], size);
        return IntStream.range(0, (size + PIECE_ROWS - 1) / PIECE_ROWS)
                .mapToObj(piece -> build(
                        Arrays.copyOfRange(order, piece * PIECE_ROWS, Math.min(size, (piece + 1) * PIECE_ROWS)), false))
                .toList();
    }

    Segment toSegment(List<ScalarVector> values) {
        return build(RowOrder.of(codes, ticks, size, values), true);
    }

    private Segment build(int[] order, boolean withPlanes) {
        int[] userOfRow = gather(codes[Store.USER], order);
        long[] userEnds = new long[Bits.words(order.length)];
        long[] sorted = new long[order.length];
        for (int row = 0; row < order.length; row++) {
            userEnds[row >>> 6] |= (row + 1 == order.length || userOfRow[row] != userOfRow[row + 1] ? 1L : 0) << row;
            sorted[row] = ticks[order[row]];
        }
        int[] users = gather(userOfRow, Bits.rows(userEnds));
        int[] scratch = userOfRow;
        List<CodeColumn> coded = new ArrayList<>();
        for (int column = Store.EVENT; column < codes.length - 1; column++) {
            coded.add(new CodeColumn(gather(codes[column], order, scratch), userEnds, withPlanes));
        }
        int[] origins = gather(origins(), order, scratch);
        int[] distinct = renumber(origins);
        coded.add(new CodeColumn(origins, userEnds, false));
        return new Segment(Timeline.of(sorted, userEnds), users, coded, distinct, Bits.all(order.length));
    }

    /** Replaces each value by its place among the distinct ones, which it returns. */
    private static int[] renumber(int[] values) {
        int least = Integer.MAX_VALUE;
        int most = 0;
        for (int value : values) {
            least = Math.min(least, value);
            most = Math.max(most, value);
        }
        int[] places = new int[most - least + 1];
        IntList distinct = new IntList();
        for (int i = 0; i < values.length; i++) {
            int slot = values[i] - least;
            if (places[slot] == 0) {
                distinct.add(values[i]);
                places[slot] = distinct.size();
            }
            values[i] = places[slot] - 1;
        }
        return Arrays.copyOf(distinct.array(), distinct.size());
    }

    private static int[] gather(int[] values, int[] order) {
        return gather(values, order, new int[order.length]);
    }

    private static int[] gather(int[] values, int[] order, int[] gathered) {
        for (int i = 0; i < order.length; i++) {
            gathered[i] = values[order[i]];
        }
        return gathered;
    }
}
