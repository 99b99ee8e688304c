package io.sluice.offload.store;

import io.sluice.core.vector.Block;
import io.sluice.core.vector.FixedVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Rows on their way into a store. They wait in runs: segments that are ordered by user but hold only some of each
 * one's rows, and take little more memory than the rows will in the end.
 */
final class Intake {
    /** In place of an origin, for a row to leave out. */
    static final int SKIP = -1;

    private static final int RUN_ROWS = 1 << 20;

    private final Store store;
    private final List<Segment> runs = new ArrayList<>();
    private final RowBuffer buffer;

    Intake(Store store) {
        this.store = store;
        buffer = new RowBuffer(store.columns().size());
    }

    /** Takes a block that starts with the dataset's columns. */
    void add(Block block, FixedVector buckets, int[] origins) {
        FixedVector times = block.fixed(Store.TIME);
        long horizon = store.horizon();
        IntPredicate wanted = row -> origins[row] != SKIP && times.getBits(row) >= horizon;
        int checked = 0;
        while (checked < origins.length && wanted.test(checked)) {
            checked++;
        }
        if (checked < origins.length) {
            int[] rows = IntStream.range(0, origins.length).filter(wanted).toArray();
            Block left = block.gather(rows, 0, rows.length);
            add(
                    left,
                    left.fixed(block.vectors().indexOf(buckets)),
                    Arrays.stream(rows).map(row -> origins[row]).toArray());
            return;
        }
        int first = buffer.extend(origins.length);
        for (int column = 0; column < store.columns().size(); column++) {
            if (column != Store.TIME) {
                store.dictionary(column).encode(block.scalar(column), buffer.codes(column), first);
            }
        }
        store.noteBuckets(buffer.codes(Store.USER), first, buckets);
        System.arraycopy(origins, 0, buffer.origins(), first, origins.length);
        long[] ticks = buffer.ticks();
        for (int row = 0; row < origins.length; row++) {
            ticks[first + row] = times.getBits(row);
        }
        if (buffer.size() >= RUN_ROWS) {
            seal();
            store.fit(runs);
        }
    }

    /** The list may be changed. */
    List<Segment> runs() {
        seal();
        return runs;
    }

    private void seal() {
        runs.addAll(buffer.toRun());
        buffer.clear();
    }
}
