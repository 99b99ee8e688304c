package io.sluice.offload.store;

import io.sluice.core.type.Column;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ScalarVector;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One shard's rows of a dataset. Users are dealt out to a fixed number of segments. Its owner does the locking. */
public final class Store {
    /** Positions among {@link #columns}. */
    public static final int USER = 0;

    public static final int TIME = 1;
    public static final int EVENT = 2;

    private static final int SEGMENT_ROWS = 1 << 17;

    private final List<Column> columns;
    /** One for each column; the time's stays empty. */
    private final List<DistinctValues> dictionaries;

    private final @Nullable Segment[] slots;
    /** For each slot, the rows that {@link #add} has taken and {@link #seal} has not. */
    private final FixedVector[][] pending;

    private List<Segment> segments = List.of();
    private long rows;
    private long firstSecond = Long.MAX_VALUE;
    private long lastSecond;

    Store(List<Column> columns, long expectedRows) {
        this.columns = columns;
        this.dictionaries = columns.stream()
                .map(column -> new DistinctValues(column.type()))
                .toList();
        this.slots = new Segment[Math.toIntExact(expectedRows / SEGMENT_ROWS + 1)];
        this.pending = new FixedVector[slots.length][];
        Arrays.setAll(pending, slot -> emptyRows());
    }

    public List<Column> columns() {
        return columns;
    }

    public List<Segment> segments() {
        return segments;
    }

    public long rows() {
        return rows;
    }

    public long users() {
        return dictionaries.get(USER).values().size();
    }

    public long bytes() {
        return segments.stream().mapToLong(Segment::bytes).sum()
                + dictionaries.stream().mapToLong(DistinctValues::bytes).sum();
    }

    public long firstSecond() {
        return Math.min(firstSecond, lastSecond);
    }

    public long lastSecond() {
        return lastSecond;
    }

    /** A coded column's distinct values, each at the row that is its code. */
    public Block distinct(int column) {
        return new Block(
                List.of(columns.get(column)), List.of(dictionaries.get(column).values()));
    }

    /** The values of some rows of a segment. */
    public Block materialize(Segment segment, Set<Integer> wanted, int[] selectedRows) {
        List<Integer> positions = List.copyOf(wanted);
        Block block = Block.empty(positions.stream().map(columns::get).toList());
        for (int i = 0; i < positions.size(); i++) {
            int[] codes = segment.codes(positions.get(i));
            ScalarVector source = dictionaries.get(positions.get(i)).values();
            ScalarVector target = block.scalar(i);
            boolean time = positions.get(i) == TIME;
            for (int row : selectedRows) {
                if (time) {
                    ((FixedVector) target).add(codes[row]);
                } else {
                    target.addFrom(source, codes[row]);
                }
            }
        }
        return block;
    }

    /** Whether the segments would be far larger than planned with this many rows. */
    boolean isOutgrownBy(long totalRows) {
        return totalRows > 4L * SEGMENT_ROWS * slots.length;
    }

    /** Takes a block that starts with the dataset's columns. */
    void add(Block block) {
        int count = block.rows();
        int[] codes = new int[count];
        FixedVector[][] targets = new FixedVector[count][];
        for (int column = 0; column < columns.size(); column++) {
            if (column == TIME) {
                readTimes(block.fixed(TIME), codes);
            } else {
                dictionaries.get(column).encode(block.scalar(column), codes);
            }
            if (column == USER) {
                Arrays.setAll(targets, row -> pending[codes[row] % slots.length]);
            }
            for (int row = 0; row < count; row++) {
                targets[row][column].add(codes[row]);
            }
        }
        rows += count;
    }

    /** Rebuilds the segments that have gained rows. */
    void seal() {

        IntStream.range(0, slots.length)
                .parallel()
                .filter(slot -> pending[slot][USER].size() > 0)
                .forEach(slot -> {
                    FixedVector[] gained = pending[slot];
                    pending[slot] = emptyRows();
                    Segment old = slots[slot];
                    for (int column = 0; old != null && column < gained.length; column++) {
                        for (int code : old.codes(column)) {
                            gained[column].add(code);
                        }
                    }
                    slots[slot] = Segment.build(List.of(gained));
                });
        segments = Arrays.stream(slots).filter(Objects::nonNull).toList();
    }

    private void readTimes(FixedVector times, int[] seconds) {
        for (int row = 0; row < seconds.length; row++) {
            long second = times.getBits(row);
            seconds[row] = (int) second;
            firstSecond = Math.min(firstSecond, second);
            lastSecond = Math.max(lastSecond, second);
        }
    }

    private FixedVector[] emptyRows() {
        return Stream.generate(() -> new FixedVector(IntegerType.UINT32))
                .limit(columns.size())
                .toArray(FixedVector[]::new);
    }
}
