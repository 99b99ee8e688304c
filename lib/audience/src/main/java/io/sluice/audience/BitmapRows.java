package io.sluice.audience;

import io.sluice.core.SluiceException;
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
 *
 * @param unique whether each user must have only one row
 */
record BitmapRows(Dictionary dictionary, long version, boolean unique) implements Buckets.Work {
    @Override
    public void feed(List<Bucket> buckets, TaskLoader loader) {
        int[][] positions = dictionary.positions(buckets);
        buckets.forEach(bucket -> feed(bucket, positions[bucket.number], loader));
    }

    private void feed(Bucket bucket, int[] positions, TaskLoader loader) {
        int rows = bucket.userOfRow.size();
        if (Arrays.stream(positions).anyMatch(position -> position < 0)) {
            throw new SluiceException(
                    "the input has changed while it was read: it has users that it did not have before");
        }
        if (unique && rows > positions.length) {
            throw new SluiceException(
                    "a user has several rows; give a wide table one row for each, or use the long form");
        }
        // Rows are taken in the order of their positions, so that each value's positions come out sorted.
        long[] order = new long[rows];
        Arrays.setAll(order, row -> (long) positions[bucket.userOfRow.get(row)] << 32 | row);
        Arrays.sort(order);
        int[] ends = new int[bucket.values.size() + 1];
        int[] entries = bucket.entries.array();
        for (int entry = 0; entry < bucket.entries.size(); entry++) {
            ends[entries[entry] + 1]++;
        }
        Arrays.parallelPrefix(ends, Integer::sum);
        int[] sorted = new int[bucket.entries.size()];
        for (long key : order) {
            for (int entry = bucket.rowStart((int) key), end = bucket.rowEnds.get((int) key); entry < end; entry++) {
                sorted[ends[entries[entry]]++] = (int) (key >>> 32);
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
