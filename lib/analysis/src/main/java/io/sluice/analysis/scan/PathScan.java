package io.sluice.analysis.scan;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Marks where visits start, finds each one's anchor in the bitmaps, and reads only the few rows next to it. */
final class PathScan implements Scan {
    private final Paths paths;
    private final Tally tally = new Tally();
    private final Map<IntBuffer, Measure> wholePaths = new HashMap<>();
    private final int[] path;

    PathScan(Paths paths) {
        this.paths = paths;
        path = new int[paths.depth()];
    }

    @Override
    public void add(Rows rows) {
        Timeline timeline = rows.timeline();
        long[] kept = timeline.within(rows.kept(), paths.span());
        long[] anchors = Bits.and(rows.meeting(0), kept);
        if (Bits.isEmpty(anchors)) {
            return;
        }
        Keys nodes = rows.keys();
        long[] starts = Bits.or(Bits.firsts(kept, timeline.userEnds()), afterGaps(timeline, kept));
        long[] steps = paths.collapse() ? Bits.or(starts, changes(nodes, kept)) : kept;
        long[] ends = new long[starts.length];
        for (int word = 0; word < ends.length; word++) {
            ends[word] = starts[word] >>> 1 | (word + 1 < ends.length ? starts[word + 1] << 63 : 0);
        }
        long[] goals = paths.direction() == Paths.Direction.BETWEEN ? rows.meeting(1) : null;
        for (int anchor : Bits.rows(Bits.firsts(anchors, ends))) {
            int length = paths.direction() == Paths.Direction.BACKWARD
                    ? walkBack(anchor, nodes, steps, starts)
                    : walk(anchor, nodes, steps, starts, goals);
            if (length > 0) {
                count(length);
            }
        }
    }

    @Override
    public Tally tally() {
        return tally;
    }

    /** The number of paths has no labels. Edges into the anchor have negative steps, and others count from 1. */
    @Override
    public Totals totals(IntFunction<List<String>> labels) {
        boolean backward = paths.direction() == Paths.Direction.BACKWARD;
        Totals totals = tally.totals(cell -> {
            if (cell == 0) {
                return new Totals.Key(List.of(), 0, 0);
            }
            long pair = (cell - 1) / (paths.depth() - 1);
            int step = 1 + (int) ((cell - 1) % (paths.depth() - 1));
            int[] ends = {(int) (pair / paths.nodes()), (int) (pair % paths.nodes())};
            return new Totals.Key(names(ends, false, labels), 0, backward ? -step : step);
        });
        wholePaths.forEach((nodes, measure) ->
                totals.add(new Totals.Key(names(nodes.array(), backward, labels), 0, 0), measure));
        return totals;
    }

    /** The kept rows that come more than the gap after the kept row before them, whoever's that is. */
    private long[] afterGaps(Timeline timeline, long[] kept) {
        long[] found = new long[kept.length];
        long gap = paths.gapTicks();
        long previous = 0;
        for (int word = 0; word < kept.length; word++) {
            long bits = 0;
            if (kept[word] == -1L) {
                for (int bit = 0; bit < 64; bit++) {
                    long offset = timeline.offset((word << 6) + bit);
                    bits = bits >>> 1 | ((gap - (offset - previous)) & Long.MIN_VALUE);
                    previous = offset;
                }
            } else {
                for (long left = kept[word]; left != 0; left &= left - 1) {
                    long offset = timeline.offset((word << 6) + Long.numberOfTrailingZeros(left));
                    bits |= (gap - (offset - previous)) >> 63 & left & -left;
                    previous = offset;
                }
            }
            found[word] = bits;
        }
        return found;
    }

    private static long[] changes(Keys nodes, long[] kept) {
        long[] found = new long[kept.length];
        int previous = -1;
        for (int row : Bits.rows(kept)) {
            int node = nodes.of(row);
            found[row >>> 6] |= (node != previous ? 1L : 0) << row;
            previous = node;
        }
        return found;
    }

    private int walk(int anchor, Keys nodes, long[] steps, long[] starts, long @Nullable [] goals) {
        path[0] = nodes.of(anchor);
        int length = 1;
        for (int row = anchor; length < path.length; ) {
            row = Bits.next(steps, row + 1);
            if (row < 0 || Bits.has(starts, row)) {
                break;
            }
            path[length++] = nodes.of(row);
            if (goals != null && Bits.has(goals, row)) {
                return length;
            }
        }
        return goals == null ? length : 0;
    }

    private int walkBack(int anchor, Keys nodes, long[] steps, long[] starts) {
        path[0] = nodes.of(anchor);
        int length = 1;
        for (int row = anchor; length < path.length && !Bits.has(starts, row); ) {
            row = Bits.previous(steps, row - 1);
            path[length++] = nodes.of(row);
        }
        return length;
    }

    private void count(int length) {
        tally.at(0).count++;
        if (paths.whole()) {
            wholePaths.computeIfAbsent(IntBuffer.wrap(Arrays.copyOf(path, length)), unused -> new Measure()).count++;
            Totals.checkSize(wholePaths.size());
            return;
        }
        int backward = paths.direction() == Paths.Direction.BACKWARD ? 1 : 0;
        for (int edge = 0; edge + 1 < length; edge++) {
            long pair = (long) path[edge + backward] * paths.nodes() + path[edge + 1 - backward];
            tally.at(1 + pair * (path.length - 1) + edge).count++;
        }
    }

    private static List<String> names(int[] nodes, boolean reversed, IntFunction<List<String>> labels) {
        return IntStream.range(0, nodes.length)
                .mapToObj(i ->
                        labels.apply(nodes[reversed ? nodes.length - 1 - i : i]).get(0))
                .toList();
    }
}
