package io.sluice.analysis;

import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * Counts a funnel as ClickHouse's {@code windowFunnel} does in its default mode, but a step at a time for all users at
 * once, and so with no branch per user.
 *
 * <p>A row reaches step k if it meets that step and the latest row up to it that reached step k - 1 belongs to a chain
 * that started within the window. The latest is always the best, as its chain starts last. Rows of one moment count in
 * any order, so each step's bits are first moved to the moment's last row.
 *
 * <p>Spreading a bit through a run of rows is an addition: with ones on all rows of a run but its last, adding the
 * run's bits carries from the first of them through to that last row, where the carry stops.
 *
 * <p>An instance holds scratch space for one thread.
 */
public final class FunnelScan {
    /** Words between two rounds of checks, so that the lists of rows stay in the nearest cache. */
    private static final int BATCH_WORDS = 64;

    private static final int UNROLLED = 4;

    private final int[] candidates = new int[64 * BATCH_WORDS + UNROLLED];
    private long[] reached = {};
    private long[] previous = {};
    /** For each word, the last row before it in {@link #previous}. */
    private int[] lastBefore = {};
    /** For each row that reached the step, when its chain started. */
    private int[] chainStarts = {};

    private long momentCarry;
    private long userCarry;
    private int lastRow;

    /**
     * Adds the timeline's users to {@code users}, which has a count for each step.
     *
     * @param steps gives the rows that meet a step; asked in order, and only while users are left
     */
    public void count(Timeline timeline, IntFunction<long[]> steps, long windowSeconds, long[] users) {
        int words = Timeline.words(timeline.rows());
        if (reached.length < words) {
            reached = new long[words + words / 4];
            previous = new long[reached.length];
            lastBefore = new int[reached.length];
            chainStarts = new int[64 * reached.length];
        }
        for (int step = 0; step < users.length; step++) {
            if (step == 0) {
                start(timeline, steps.apply(0), words);
            } else {
                advance(timeline, steps.apply(step), step == 1 ? timeline.times() : chainStarts, windowSeconds, words);
            }
            int count = countUsers(timeline.userEnds(), words);
            users[step] += count;
            if (count == 0) {
                return;
            }
        }
    }

    private void start(Timeline timeline, long[] step, int words) {
        long[] ends = timeline.momentEnds();
        long carry = 0;
        for (int word = 0; word < words; word++) {
            long sum = add(step[word], ends[word], carry);
            carry = carryOut(step[word], ends[word], sum);
            reached[word] = (sum | step[word]) & ends[word];
        }
    }

    private void advance(Timeline timeline, long[] step, int[] starts, long window, int words) {
        long[] spare = previous;
        previous = reached;
        reached = spare;
        Arrays.fill(reached, 0, words, 0);
        momentCarry = 0;
        userCarry = 0;
        lastRow = 0;
        for (int from = 0; from < words; from += BATCH_WORDS) {
            int count = listCandidates(timeline, step, from, Math.min(words, from + BATCH_WORDS));
            checkWindow(timeline.times(), starts, window, count);
        }
    }

    /** Lists the rows that meet the step and come at or after a row of their user that reached the one before. */
    private int listCandidates(Timeline timeline, long[] step, int from, int to) {
        long[] momentEnds = timeline.momentEnds();
        long[] userEnds = timeline.userEnds();
        long inMoment = momentCarry;
        long inUser = userCarry;
        int last = lastRow;
        int count = 0;
        for (int word = from; word < to; word++) {
            long momentSum = add(step[word], momentEnds[word], inMoment);
            inMoment = carryOut(step[word], momentEnds[word], momentSum);
            long earlier = previous[word];
            long userSum = add(earlier, userEnds[word], inUser);
            inUser = carryOut(earlier, userEnds[word], userSum);
            long afterEarlier = (userSum ^ ~userEnds[word]) | earlier;
            lastBefore[word] = last;
            last = latest(earlier, word, last);

            long bits = (momentSum | step[word]) & momentEnds[word] & afterEarlier;
            int at = count;
            count += Long.bitCount(bits);
            // Writing a fixed few, wanted or not, is cheaper than mispredicting where the word ends.
            do {
                for (int i = 0; i < UNROLLED; i++, bits &= bits - 1) {
                    candidates[at++] = (word << 6) + Long.numberOfTrailingZeros(bits);
                }
            } while (bits != 0);
        }
        momentCarry = inMoment;
        userCarry = inUser;
        lastRow = last;
        return count;
    }

    /** Updating {@link #chainStarts} in place is safe: a row that a later one reads gets its own value back. */
    private void checkWindow(int[] times, int[] starts, long window, int count) {
        for (int i = 0; i < count; i++) {
            int row = candidates[i];
            int word = row >>> 6;
            int start = starts[latest(previous[word] & (-1L >>> ~row), word, lastBefore[word])];
            chainStarts[row] = start;
            long late = (window - Integer.toUnsignedLong(times[row] - start)) >>> 63;
            reached[word] |= (late ^ 1) << row;
        }
    }

    private int countUsers(long[] ends, int words) {
        long carry = 0;
        int count = 0;
        for (int word = 0; word < words; word++) {
            long sum = add(reached[word], ends[word], carry);
            carry = carryOut(reached[word], ends[word], sum);
            count += Long.bitCount((sum | reached[word]) & ends[word]);
        }
        return count;
    }

    /** The row of the word's highest bit, or else the given one. */
    private static int latest(long bits, int word, int otherwise) {
        int zeros = Long.numberOfLeadingZeros(bits);
        int empty = -(zeros >>> 6);
        return (otherwise & empty) | (((word << 6) + 63 - zeros) & ~empty);
    }

    private static long add(long bits, long ends, long carry) {
        return ~ends + (bits & ~ends) + carry;
    }

    private static long carryOut(long bits, long ends, long sum) {
        return (~ends & (bits | ~sum)) >>> 63;
    }
}
