package io.sluice.core.sort;

import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ScalarVector;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * A stable radix sort, most significant digit first. Each round sorts the still-tied ranges by one word of one key,
 * and each digit is taken from the range that the words really span, so narrow and constant keys cost one pass.
 */
public final class RowSorter {
    private static final int INSERTION_LIMIT = 32;
    private static final int MAX_DIGIT_BITS = 12;
    /** A range above the insertion limit is split by at least five bits at a time. */
    private static final int MAX_LEVELS = 64 / 5 + 2;

    private final int[][] bucketEnds = new int[MAX_LEVELS][];
    private int[] rows = {};
    private int[] spareRows = {};
    private long[] words = {};
    private long[] spareWords = {};

    /** The rows {@code 0..count} in key order, at the start of an array that the next call reuses. */
    public int[] sort(List<? extends ScalarVector> keys, int count) {
        return sort(keys, Set.of(), count);
    }

    /** @param descending the positions of the keys whose order is reversed */
    public int[] sort(List<? extends ScalarVector> keys, Set<Integer> descending, int count) {
        if (rows.length < count) {
            int capacity = count + count / 16;
            rows = new int[capacity];
            spareRows = new int[capacity];
            words = new long[capacity];
            spareWords = new long[capacity];
        }
        for (int row = 0; row < count; row++) {
            rows[row] = row;
        }
        int packed = pack(keys, descending, count);
        IntList tied = new IntList();
        sortRange(0, count, 0);
        collectTies(0, count, word -> tied);
        return refine(keys, descending, packed, tied);
    }

    /**
     * Fills each row's word with its leading numeric keys, in only the bits that their ranges need. Later rounds fetch a
     * key from wherever the rows have gone, while this reads it in order.
     *
     * @return how many keys the words hold whole
     */
    private int pack(List<? extends ScalarVector> keys, Set<Integer> descending, int count) {
        Arrays.fill(words, 0, count, 0);
        int free = Long.SIZE;
        int whole = 0;
        while (whole < keys.size() && free > 0 && keys.get(whole) instanceof FixedVector key && key.words() == 1) {
            key.orderedWords(rows, 0, count, 0, spareWords, 0);
            free -= append(count, descending.contains(whole) ? -1L : 0, free);
            whole += free >= 0 ? 1 : 0;
        }
        return whole;
    }

    /** Adds at most the top {@code free} bits of the spare words' range, and returns how many it has. */
    private int append(int count, long flip, int free) {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int row = 0; row < count; row++) {
            long signed = spareWords[row] ^ flip ^ Long.MIN_VALUE;
            least = Math.min(least, signed);
            greatest = Math.max(greatest, signed);
        }
        int bits = Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
        int taken = Math.min(bits, free);
        for (int row = 0; row < count; row++) {
            words[row] = words[row] << taken | ((spareWords[row] ^ flip ^ Long.MIN_VALUE) - least) >>> (bits - taken);
        }
        return bits;
    }

    private int[] refine(List<? extends ScalarVector> keys, Set<Integer> descending, int firstKey, IntList ranges) {
        IntList tied = ranges;
        for (int i = firstKey; i < keys.size(); i++) {
            for (SortKey key : SortKey.of(keys.get(i))) {
                tied = refine(descending.contains(i) ? new SortKey.Reversed(key) : key, tied);
            }
        }
        return rows;
    }

    /** Sorts each range by one key, and returns the ranges that are still tied. A range is a start and an end. */
    private IntList refine(SortKey key, IntList ranges) {
        IntList tied = new IntList();
        IntList open = ranges;
        for (int depth = 0; open.size() > 0; depth++) {
            IntList deeper = new IntList();
            int own = depth;
            LongFunction<IntList> lists = word -> key.continues(own, word) ? deeper : tied;
            for (int i = 0; i < open.size(); i += 2) {
                key.load(rows, open.get(i), open.get(i + 1), depth, words);
            }
            for (int i = 0; i < open.size(); i += 2) {
                sortRange(open.get(i), open.get(i + 1), 0);
                collectTies(open.get(i), open.get(i + 1), lists);
            }
            open = deeper;
        }
        return tied;
    }

    /** @param lists where a range with this word goes */
    private void collectTies(int from, int to, LongFunction<IntList> lists) {
        int start = from;
        while (start < to) {
            int end = start + 1;
            while (end < to && words[end] == words[start]) {
                end++;
            }
            if (end - start > 1) {
                IntList ranges = lists.apply(words[start]);
                ranges.add(start);
                ranges.add(end);
            }
            start = end;
        }
    }

    private void sortRange(int from, int to, int level) {
        if (to - from <= INSERTION_LIMIT) {
            insertionSort(from, to);
            return;
        }
        long differing = differingBits(from, to);
        if (differing == 0) {
            return;
        }
        int top = 64 - Long.numberOfLeadingZeros(differing);
        int span = top - Long.numberOfTrailingZeros(differing);
        int bits = Math.min(span, Math.min(MAX_DIGIT_BITS, 31 - Integer.numberOfLeadingZeros(to - from)));
        if (bucketEnds[level] == null) {
            bucketEnds[level] = new int[1 << MAX_DIGIT_BITS];
        }
        int[] ends = bucketEnds[level];
        distribute(from, to, top - bits, 1 << bits, ends);
        if (bits < span) {
            int start = from;
            for (int bucket = 0; bucket < 1 << bits; bucket++) {
                if (ends[bucket] - start > 1) {
                    sortRange(start, ends[bucket], level + 1);
                }
                start = ends[bucket];
            }
        }
    }

    private long differingBits(int from, int to) {
        long first = words[from];
        long differing = 0;
        for (int i = from; i < to; i++) {
            differing |= words[i] ^ first;
        }
        return differing;
    }

    /** One counting-sort pass, which leaves the end of each bucket in {@code ends}. */
    private void distribute(int from, int to, int shift, int buckets, int[] ends) {
        int mask = buckets - 1;
        Arrays.fill(ends, 0, buckets, 0);
        for (int i = from; i < to; i++) {
            ends[(int) (words[i] >>> shift) & mask]++;
        }
        for (int bucket = 0, start = from; bucket < buckets; bucket++) {
            int count = ends[bucket];
            ends[bucket] = start;
            start += count;
        }
        for (int i = from; i < to; i++) {
            int at = ends[(int) (words[i] >>> shift) & mask]++ - from;
            spareWords[at] = words[i];
            spareRows[at] = rows[i];
        }
        System.arraycopy(spareWords, 0, words, from, to - from);
        System.arraycopy(spareRows, 0, rows, from, to - from);
    }

    private void insertionSort(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            long word = words[i];
            int row = rows[i];
            int at = i;
            for (; at > from && words[at - 1] + Long.MIN_VALUE > word + Long.MIN_VALUE; at--) {
                words[at] = words[at - 1];
                rows[at] = rows[at - 1];
            }
            words[at] = word;
            rows[at] = row;
        }
    }
}
