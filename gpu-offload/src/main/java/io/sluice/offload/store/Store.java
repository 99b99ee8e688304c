package io.sluice.offload.store;

import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Span;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ScalarVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One sidecar's rows of a dataset. A user who gains rows moves whole to a new segment, and a segment is rebuilt once a
 * quarter of it is dead, so the work follows the change. Its owner does the locking.
 */
public final class Store {
    /** Positions among {@link #columns}. */
    public static final int USER = 0;

    public static final int TIME = 1;
    public static final int EVENT = 2;

    /** The share of its allowance to which an overfull store shrinks. */
    private static final double REFILL = 0.8;

    private static final int SAMPLE_STRIDE = 61;

    /** The dictionaries, which never shrink, take too much room. A new store with this horizon may fit. */
    static final class Overfull extends RuntimeException {
        private static final long serialVersionUID = 1;

        final long horizon;

        Overfull(long horizon) {
            this.horizon = horizon;
        }
    }

    private final List<Column> columns;
    /** One for each column; the time's stays empty. */
    private final List<DistinctValues> dictionaries;

    private final FixedVector bucketOfUser = new FixedVector(new DataType.IntegerType(2, false));
    private final Origins origins = new Origins();
    private final LongSupplier allowance;
    private final Memo memo = new Memo();

    private List<Segment> segments = List.of();
    private Span span = new Span(0, 0);
    private long horizon;
    private long rows;
    private long version;
    private volatile long segmentBytes;

    /** @param allowance how many bytes it may take now */
    Store(List<Column> columns, long horizon, LongSupplier allowance) {
        this.columns = columns;
        this.horizon = horizon;
        this.allowance = allowance;
        dictionaries = columns.stream()
                .map(column -> new DistinctValues(column.type()))
                .toList();
    }

    static long ticksPerSecond(List<Column> columns) {
        return Calendar.ticksPerSecond(
                ((DataType.DateTimeType) columns.get(TIME).type()).scale());
    }

    public List<Column> columns() {
        return columns;
    }

    public DataType.DateTimeType timeType() {
        return (DataType.DateTimeType) columns.get(TIME).type();
    }

    /** The same list until the rows change. */
    public List<Segment> segments() {
        return segments;
    }

    public long rows() {
        return rows;
    }

    /** Changes with the rows. */
    public long version() {
        return version;
    }

    public long users() {
        return segments.stream()
                .mapToLong(segment -> Bits.count(
                        Bits.firsts(segment.alive(), segment.timeline().userEnds())))
                .sum();
    }

    public long bytes() {
        return segmentBytes + dictionaryBytes();
    }

    /** At least the times of all rows. */
    public Span span() {
        return span;
    }

    /** The first tick of which it has all rows; the start of a second, or the least long. */
    public long horizon() {
        return horizon;
    }

    /** For what has been worked out about the distinct values. */
    public Memo memo() {
        return memo;
    }

    /** A column's distinct values, each at the row that is its code. They include those of rows that are gone. */
    public Block distinct(int column) {
        return new Block(
                List.of(columns.get(column)), List.of(dictionaries.get(column).values()));
    }

    /** The values of some rows of a segment. */
    public Block materialize(Segment segment, Set<Integer> wanted, int[] selectedRows) {
        List<Integer> positions = List.copyOf(wanted);
        Block block = Block.empty(positions.stream().map(columns::get).toList());
        for (int i = 0; i < positions.size(); i++) {
            int column = positions.get(i);
            int[] users = column == USER ? segment.userOfRow() : new int[0];
            for (int row : selectedRows) {
                if (column == TIME) {
                    block.fixed(i).add(segment.timeline().tick(row));
                } else {
                    block.scalar(i)
                            .addFrom(
                                    dictionaries.get(column).values(),
                                    column == USER
                                            ? users[row]
                                            : segment.column(column).code(row));
                }
            }
        }
        return block;
    }

    DistinctValues dictionary(int column) {
        return dictionaries.get(column);
    }

    Origins origins() {
        return origins;
    }

    /** Codes are given out in order, so a new user's is the next. */
    void noteBuckets(int[] users, int first, FixedVector buckets) {
        for (int row = 0, rows = buckets.size(), known = bucketOfUser.size(); row < rows; row++) {
            if (users[first + row] == known) {
                bucketOfUser.add(buckets.getBits(row));
                known++;
            }
        }
    }

    /** Drops the rows of some buckets of each origin, and then takes over the runs. */
    void commit(Map<Integer, BitSet> stale, List<Segment> runs) {
        BitSet gaining = new BitSet();
        runs.forEach(run -> Arrays.stream(run.users()).forEach(gaining::set));
        List<Segment> staying = new ArrayList<>();
        for (Segment segment :
                segments.parallelStream().map(old -> withoutStale(old, stale)).toList()) {
            long[] leaving = segment.rowsOf(gaining::get);
            long[] left = Bits.andNot(segment.alive(), leaving);
            int count = Bits.count(left);
            boolean rebuilt = 4L * count < 3L * segment.timeline().rows()
                    || (!runs.isEmpty() && count < Compaction.SEGMENT_ROWS / 4);
            if (!rebuilt) {
                staying.add(segment.keeping(left));
            }
            if (!Bits.isEmpty(rebuilt ? segment.alive() : leaving)) {
                runs.add(rebuilt ? segment : segment.keeping(leaving));
            }
        }
        segments = List.of();
        staying.addAll(Compaction.merge(runs, values(), origins));
        publish(staying);
    }

    boolean fits() {
        return rows == 0 || bytes() <= allowance.getAsLong();
    }

    /** Drops the oldest rows, of the runs too, if all together take more than the allowance. */
    void fit(List<Segment> runs) {
        long allowed = allowance.getAsLong();
        long rowBytes = segmentBytes + runs.stream().mapToLong(Segment::bytes).sum();
        if (rowBytes == 0 || rowBytes + dictionaryBytes() <= allowed) {
            return;
        }
        long[] ticks = Stream.concat(segments.stream(), runs.stream())
                .flatMapToLong(segment -> IntStream.iterate(
                                0, row -> row < segment.timeline().rows(), row -> row + SAMPLE_STRIDE)
                        .mapToLong(segment.timeline()::tick))
                .sorted()
                .toArray();
        boolean overfull = 2 * dictionaryBytes() > allowed;
        double keptShare = overfull ? 0.5 : (REFILL * allowed - dictionaryBytes()) / rowBytes;
        long perSecond = ticksPerSecond(columns);
        long next = (Math.floorDiv(ticks[(int) ((ticks.length - 1) * (1 - keptShare))], perSecond) + 1) * perSecond;
        if (overfull) {
            throw new Overfull(next);
        }
        raiseHorizon(next);
        List<Segment> trimmed = trim(runs, false);
        runs.addAll(trimmed);
    }

    void raiseHorizon(long tick) {
        if (tick > horizon) {
            horizon = tick;
            List<Segment> old = new ArrayList<>(segments);
            segments = List.of();
            publish(trim(old, true));
        }
    }

    /** Empties the list. */
    private List<Segment> trim(List<Segment> old, boolean whole) {
        List<Segment> trimmed = new ArrayList<>();
        while (!old.isEmpty()) {
            Segment segment = old.remove(old.size() - 1);
            if (segment.timeline().span().since() >= horizon) {
                trimmed.add(segment);
                continue;
            }
            RowBuffer left = new RowBuffer(columns.size());
            left.add(
                    segment,
                    Bits.rows(segment.timeline().within(segment.alive(), new Span(horizon, Long.MAX_VALUE))),
                    origins);
            trimmed.addAll(whole && left.size() > 0 ? List.of(left.toSegment(values())) : left.toRun());
        }
        return trimmed;
    }

    private Segment withoutStale(Segment segment, Map<Integer, BitSet> stale) {
        BitSet none = new BitSet();
        BitSet[] buckets = Arrays.stream(segment.origins())
                .mapToObj(origin -> stale.getOrDefault(origins.current(origin), none))
                .toArray(BitSet[]::new);
        BitSet any = new BitSet();
        Arrays.stream(buckets).forEach(any::or);
        if (any.isEmpty()) {
            return segment;
        }
        int[] users = segment.userOfRow();
        CodeColumn origin = segment.column(columns.size());
        long[] alive = segment.alive().clone();
        for (int row : Bits.rows(segment.rowsOf(user -> any.get((int) bucketOfUser.getBits(user))))) {
            alive[row >>> 6] &=
                    ~((buckets[origin.code(row)].get((int) bucketOfUser.getBits(users[row])) ? 1L : 0) << row);
        }
        return segment.keeping(alive);
    }

    private void publish(List<Segment> next) {
        segments = List.copyOf(next);
        version++;
        rows = next.stream().mapToLong(segment -> Bits.count(segment.alive())).sum();
        segmentBytes = next.stream().mapToLong(Segment::bytes).sum();
        span = next.stream()
                .map(segment -> segment.timeline().span())
                .reduce(Span::cover)
                .orElse(new Span(0, 0));
    }

    private List<ScalarVector> values() {
        return dictionaries.stream().map(DistinctValues::values).toList();
    }

    private long dictionaryBytes() {
        return bucketOfUser.usedBytes()
                + dictionaries.stream().mapToLong(DistinctValues::bytes).sum();
    }
}
