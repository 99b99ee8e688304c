package io.sluice.analysis.scan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * ClickHouse's {@code windowFunnel} in every mode, but a step at a time for all users at once, and so with no branch
 * per user.
 *
 * <p>Rows of one moment count in any order, so each step's bits are first moved to the moment's last row. A moment
 * reaches step k if it meets that step and the latest moment up to it that reached step k - 1 belongs to a chain that
 * started within the window. The latest is always the best, as its chain starts last.
 *
 * <p>The engine's strict_order and strict_deduplication stop reading a user at some event, and change nothing before
 * it. So they are applied afterwards: a step counts if the user first reached it before any such stop.
 */
final class WindowFunnel implements ChainFinder {
    /** Words between two rounds of checks, so that the list of rows stays in the nearest cache. */
    private static final int BATCH_WORDS = 64;

    private static final int UNROLLED = 4;

    private final Funnel funnel;
    private final boolean once;
    private final boolean increase;
    private final DistinctRows distinct;
    private int[] candidates = {};

    private final long[][] reached;
    /** For each step, the rows after the user's first that reached it. */
    private final long[][] after;
    /** For each step and word, the last row before the word that reached it. */
    private final int[][] lastBefore;
    /** For each step, the moments that meet it. */
    private final long[][] met;

    private Timeline timeline = Timeline.of(new long[0], new long[0]);
    private int words;
    private int capacity = -1;

    WindowFunnel(Funnel funnel) {
        this.funnel = funnel;
        once = funnel.has(Funnel.Mode.STRICT_ONCE);
        increase = funnel.has(Funnel.Mode.STRICT_INCREASE);
        distinct = new DistinctRows(funnel.steps());
        reached = new long[funnel.steps()][];
        after = new long[funnel.steps()][];
        met = new long[funnel.steps()][];
        lastBefore = new int[funnel.steps()][];
    }

    /** For each step that anyone reached, the last row of the moment at which each user first did. */
    List<long[]> arrivals(Rows rows, long[] entries) {
        prepare(rows.timeline());
        boolean ordered = funnel.has(Funnel.Mode.STRICT_ORDER);
        List<long[]> steps = new ArrayList<>();
        List<long[]> arrivals = new ArrayList<>();
        for (int step = 0; step < funnel.steps(); step++) {
            steps.add(step == 0 ? entries : rows.meeting(step));
            distinct.setStep(step, steps.get(step));
            Bits.toEnds(steps.get(step), timeline.momentEnds(), met[step]);
            if (step > 0) {
                advance(step);
            }
            arrivals.add(finish(step));
            if (!ordered && Bits.isEmpty(arrivals.get(step))) {
                break;
            }
        }
        return ordered || funnel.has(Funnel.Mode.STRICT_DEDUPLICATION) ? beforeStops(rows, steps, arrivals) : arrivals;
    }

    @Override
    public void find(Rows rows, long[] entries, Sink sink) {
        List<long[]> arrivals = arrivals(rows, entries);
        for (int first : Bits.rows(arrivals.get(0))) {
            int last = Bits.next(timeline.userEnds(), first);
            int step = 0;
            int row = first;
            for (int next; step + 1 < arrivals.size() && (next = Bits.next(arrivals.get(step + 1), row, last)) >= 0; ) {
                step++;
                row = next;
            }
            sink.accept(Bits.previous(entries, first), chain(step, row));
        }
    }

    private void prepare(Timeline next) {
        timeline = next;
        words = next.userEnds().length;
        if (capacity < words) {
            capacity = words + words / 4;
            candidates = new int[64 * Math.min(capacity, BATCH_WORDS) + UNROLLED];
            Arrays.setAll(met, step -> new long[capacity]);
            Arrays.setAll(reached, step -> step == 0 ? met[0] : new long[capacity]);
            Arrays.setAll(after, step -> new long[capacity]);
            Arrays.setAll(lastBefore, step -> new int[capacity]);
        }
    }

    private void advance(int step) {
        long[] result = reached[step];
        Arrays.fill(result, 0, words, 0);
        long window = funnel.windowTicks();
        for (int from = 0; from < words; from += BATCH_WORDS) {
            int count = listCandidates(step, from, Math.min(words, from + BATCH_WORDS));
            for (int i = 0; i < count; i++) {
                int row = candidates[i];
                int start = once ? distinctStart(step, row) : start(step, row);
                if (start >= 0) {
                    long late = (window - (timeline.offset(row) - timeline.offset(start))) >>> 63;
                    result[row >>> 6] |= (late ^ 1) << row;
                }
            }
        }
    }

    /**
     * Lists the moments that meet the step and come at or after one of their user that reached the step before. Under
     * strict_increase alone the engine keeps only the latest chain, so a moment that reached that step is of no use.
     */
    private int listCandidates(int step, int from, int to) {
        long[] meets = met[step];
        long[] earlier = reached[step - 1];
        long[] later = after[step - 1];
        long barred = increase && !once ? -1L : 0;
        int count = 0;
        for (int word = from; word < to; word++) {
            long bits = meets[word] & (later[word] | earlier[word]) & ~(earlier[word] & barred);
            int at = count;
            count += Long.bitCount(bits);
            // Writing a fixed few, wanted or not, is cheaper than mispredicting where the word ends.
            do {
                for (int i = 0; i < UNROLLED; i++, bits &= bits - 1) {
                    candidates[at++] = (word << 6) + Long.numberOfTrailingZeros(bits);
                }
            } while (bits != 0);
        }
        return count;
    }

    private long[] finish(int step) {
        long[] bits = reached[step];
        long[] later = Bits.after(bits, timeline.userEnds(), after[step]);
        long[] arrivals = new long[words];
        int[] before = lastBefore[step];
        for (int word = 0, last = 0; word < arrivals.length; word++) {
            arrivals[word] = bits[word] & ~later[word];
            before[word] = last;
            last = highest(bits[word], word, last);
        }
        return arrivals;
    }

    private int start(int step, int row) {
        int at = row;
        for (int earlier = step - 1; earlier >= 0; earlier--) {
            at = latest(earlier, at);
        }
        return at;
    }

    /** With no row used twice; -1 if there is no such chain. */
    private int distinctStart(int step, int row) {
        int at = row;
        for (int left = step - filled(step, at); left >= 0; left -= filled(left, at)) {
            if (!Bits.has(after[left], at)) {
                return -1;
            }
            at = latest(left, at - 1);
        }
        return at;
    }

    /** How many steps, from this one back, a moment fills under strict_once. The more, the later its chain starts. */
    private int filled(int step, int row) {
        return increase || step == 0 ? 1 : distinct.longestRun(step, timeline.momentEnds(), row);
    }

    private Chain chain(int step, int row) {
        int left = step - (once ? filled(step, row) : 1);
        Chain chain = left < 0 ? null : chain(left, latest(left, once ? row - 1 : row));
        for (int own = left + 1; own < step; own++) {
            chain = Chain.extend(chain, own, timeline.tick(row));
        }
        return Chain.extend(chain, step, timeline.tick(row));
    }

    /** The last row up to this one that reached the step. */
    private int latest(int step, int row) {
        int word = row >>> 6;
        return highest(reached[step][word] & (-1L >>> ~row), word, lastBefore[step][word]);
    }

    /** Within a moment the engine reads rows that meet no step first, and then the steps in order. */
    private List<long[]> beforeStops(Rows rows, List<long[]> steps, List<long[]> arrivals) {
        long[] moments = timeline.momentEnds();
        boolean ordered = funnel.has(Funnel.Mode.STRICT_ORDER);
        long[] stops = ordered
                ? Bits.and(Bits.toEnds(steps.stream().reduce(rows.kept(), Bits::andNot), moments), after[0])
                : new long[words];
        List<long[]> counted = new ArrayList<>();
        for (int step = 0; step < steps.size(); step++) {
            counted.add(Bits.andNot(arrivals.get(step), stops));
            if (step > 0 && funnel.has(Funnel.Mode.STRICT_DEDUPLICATION)) {
                long[] twice = Bits.toEnds(Bits.and(steps.get(step), Bits.after(steps.get(step), moments)), moments);
                for (int word = 0; word < words; word++) {
                    stops[word] |= (met[step][word] & after[step][word]) | (twice[word] & reached[step][word]);
                }
            }
            if (step > 1 && ordered && !funnel.has(Funnel.Mode.ALLOW_REENTRY)) {
                for (int word = 0; word < words; word++) {
                    stops[word] |= met[step][word]
                            & (after[0][word] | reached[0][word])
                            & ~(after[step - 1][word] | reached[step - 1][word]);
                }
            }
        }
        long[] unread = Bits.after(stops, timeline.userEnds());
        return counted.stream().map(bits -> Bits.andNot(bits, unread)).toList();
    }

    /** The row of the word's highest bit, or else the given one. */
    private static int highest(long bits, int word, int otherwise) {
        int zeros = Long.numberOfLeadingZeros(bits);
        int empty = -(zeros >>> 6);
        return (otherwise & empty) | (((word << 6) + 63 - zeros) & ~empty);
    }
}
