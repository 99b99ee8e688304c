package io.sluice.audience;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.load.TaskLoader;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.StringVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.roaringbitmap.FastAggregation;
import org.roaringbitmap.RoaringBitmap;

/**
 * A version's rows for each bucket: a bitmap of positions for each value of each tag. Under the empty tag, a tag's name has
 * the users with any value of it, and the empty value has all the version's users. That row is there for every bucket.
 */
record BitmapRows(long version) {
    /** Rows lie all over the memory, so some are fetched together, and their waits overlap. */
    private static final int BATCH_ROWS = 128;

    void feed(Bucket bucket, int[] positions, TaskLoader loader) {
        int rows = bucket.userOfRow.size();
        // Rows are taken in the order of their positions, so that each value's positions come out sorted.
        long[] order = new long[rows];
        Arrays.setAll(order, row -> (long) positions[bucket.userOfRow.get(row)] << 32 | row);
        Arrays.sort(order);
        int[] ends = new int[bucket.values.size() + 1];
        int[] entries = bucket.entries;
        for (int entry = 0, count = bucket.entryCount(); entry < count; entry++) {
            ends[entries[entry] + 1]++;
        }
        Arrays.parallelPrefix(ends, Integer::sum);
        int[] sorted = new int[bucket.entryCount()];
        int[] starts = new int[BATCH_ROWS];
        int[] stops = new int[BATCH_ROWS];
        int[] firsts = new int[BATCH_ROWS];
        for (int from = 0; from < rows; from += BATCH_ROWS) {
            int count = Math.min(BATCH_ROWS, rows - from);
            for (int i = 0; i < count; i++) {
                starts[i] = bucket.rowStart((int) order[from + i]);
                stops[i] = bucket.rowEnds.get((int) order[from + i]);
                firsts[i] = entries[starts[i]];
            }
            for (int i = 0; i < count; i++) {
                for (int entry = starts[i], value = firsts[i]; entry < stops[i]; value = entries[++entry]) {
                    sorted[ends[value]++] = (int) (order[from + i] >>> 32);
                }
            }
        }
        ByteSink state = new ByteSink();
        List<List<RoaringBitmap>> ofTag = Stream.<List<RoaringBitmap>>generate(ArrayList::new)
                .limit(bucket.tags.size())
                .toList();
        StringVector texts = bucket.values.entries();
        Block block = loader.inputs().block();
        for (int value = 0; value < bucket.values.size(); value++) {
            RoaringBitmap bitmap = bitmapOf(sorted, value == 0 ? 0 : ends[value - 1], ends[value]);
            ofTag.get(bucket.tagOf(value)).add(bitmap);
            if (!bitmap.isEmpty()) {
                block.scalar(1).addFrom(bucket.tags.entries(), bucket.tagOf(value));
                ((StringVector) block.scalar(2))
                        .add(texts.data().array(), texts.start(value) + 4, texts.end(value) - texts.start(value) - 4);
                endRow(loader, bucket, bitmap, state);
            }
        }
        for (int tag = 0; tag < ofTag.size(); tag++) {
            block.scalar(1).addZero();
            block.scalar(2).addFrom(bucket.tags.entries(), tag);
            endRow(loader, bucket, FastAggregation.or(ofTag.get(tag).iterator()), state);
        }
        block.scalar(1).addZero();
        block.scalar(2).addZero();
        endRow(
                loader,
                bucket,
                bitmapOf(
                        Arrays.stream(order).mapToInt(key -> (int) (key >>> 32)).toArray(), 0, rows),
                state);
    }

    private static RoaringBitmap bitmapOf(int[] sorted, int from, int to) {
        RoaringBitmap bitmap = new RoaringBitmap();
        bitmap.addN(sorted, from, to - from);
        return bitmap;
    }

    private void endRow(TaskLoader loader, Bucket bucket, RoaringBitmap bitmap, ByteSink state) {
        Block block = loader.inputs().block();
        state.clear();
        States.write(bitmap, state);
        block.fixed(0).add(version);
        block.fixed(3).add(bucket.number);
        ((StringVector) block.scalar(4)).add(state.array(), 0, state.size());
        loader.rowsAdded(1);
    }
}
