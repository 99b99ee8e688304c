package io.sluice.offload.store;

import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Timeline;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.sort.RowSorter;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ScalarVector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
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

    /** Adds the live rows of the users whose codes are from {@code low} up to but not including {@code high}. */
    void add(Segment segment, int low, int high, Origins origins) {
        int firstUser = segment.usersBelow(low);
        int from = segment.firstRow(firstUser);
        int[] rows = Bits.rows(segment.alive(), from, segment.firstRow(segment.usersBelow(high)));
        int at = extend(rows.length);
        long[] ends = segment.timeline().userEnds();
        int[] users = codes[Store.USER];
        for (int i = 0, user = firstUser, last = Bits.next(ends, from); i < rows.length; i++) {
            for (; rows[i] > last; user++) {
                last = Bits.next(ends, last + 1);
            }
            users[at + i] = segment.users()[user];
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
        int[] order = sort(false);
        return IntStream.range(0, (size + PIECE_ROWS - 1) / PIECE_ROWS)
                .mapToObj(piece -> build(
                        Arrays.copyOfRange(order, piece * PIECE_ROWS, Math.min(size, (piece + 1) * PIECE_ROWS)), false))
                .toList();
    }

    /** Rows of one moment are ordered by their values, column by column, so that no result depends on how they arrived. */
    Segment toSegment(List<ScalarVector> values) {
        int[] order = Arrays.copyOf(sort(true), size);
        Comparator<Integer> byValue = (a, b) -> {
            int result = 0;
            for (int column = Store.EVENT; result == 0 && column < values.size(); column++) {
                result = codes[column][a] == codes[column][b]
                        ? 0
                        : values.get(column).compare(codes[column][a], codes[column][b]);
            }
            return result;
        };
        int[] users = codes[Store.USER];
        for (int from = 0, to = 1; from < size; from = to++) {
            while (to < size && ticks[order[to]] == ticks[order[from]] && users[order[to]] == users[order[from]]) {
                to++;
            }
            if (to - from > 1) {
                Integer[] tied = new Integer[to - from];
                for (int i = from; i < to; i++) {
                    tied[i - from] = order[i];
                }
                Arrays.sort(tied, byValue);
                for (int i = from; i < to; i++) {
                    order[i] = tied[i - from];
                }
            }
        }
        return build(order, true);
    }

    private int[] sort(boolean byTime) {
        FixedVector users = new FixedVector(DataType.IntegerType.UINT32);
        FixedVector times = new FixedVector(new DataType.IntegerType(8, true));
        fill(users, 4, size).asIntBuffer().put(codes[Store.USER], 0, size);
        fill(times, 8, byTime ? size : 0).asLongBuffer().put(ticks, 0, byTime ? size : 0);
        return new RowSorter().sort(byTime ? List.of(users, times) : List.of(users), size);
    }

    private static ByteBuffer fill(FixedVector vector, int width, int rows) {
        vector.data().writeZeros(width * rows);
        return ByteBuffer.wrap(vector.data().array()).order(ByteOrder.LITTLE_ENDIAN);
    }

    private Segment build(int[] order, boolean withPlanes) {
        int[] userOfRow = gather(codes[Store.USER], order);
        long[] userEnds = new long[Bits.words(order.length)];
        long[] sorted = new long[order.length];
        for (int row = 0; row < order.length; row++) {
            userEnds[row >>> 6] |= (row + 1 == order.length || userOfRow[row] != userOfRow[row + 1] ? 1L : 0) << row;
            sorted[row] = ticks[order[row]];
        }
        List<CodeColumn> coded = new ArrayList<>();
        for (int column = Store.EVENT; column < codes.length - 1; column++) {
            coded.add(new CodeColumn(gather(codes[column], order), userEnds, withPlanes));
        }
        int[] origins = gather(origins(), order);
        int[] distinct = renumber(origins);
        coded.add(new CodeColumn(origins, userEnds, false));
        return new Segment(
                Timeline.of(sorted, userEnds),
                gather(userOfRow, Bits.rows(userEnds)),
                coded,
                distinct,
                Bits.all(order.length));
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
        int[] gathered = new int[order.length];
        for (int i = 0; i < order.length; i++) {
            gathered[i] = values[order[i]];
        }
        return gathered;
    }
}
