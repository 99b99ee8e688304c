package io.sluice.cli.workload;

import io.sluice.analysis.scan.Bits;
import io.sluice.offload.store.Segment;
import io.sluice.offload.store.Store;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Segments with the shape of the reference table, made without ClickHouse: 40 events a user on average with a long
 * tail, in six sessions over a week, twelve event names, eight apps and a duration.
 */
public final class GeneratedEvents {
    static final long START = 1_772_323_200;
    static final int DAYS = 7;
    static final int APP = Store.EVENT + 1;
    static final int DURATION = Store.EVENT + 2;
    static final int APPS = 8;
    static final int DURATIONS = 60_000;

    private static final int SEGMENT_ROWS = 1 << 17;
    private static final int SESSIONS = 6;
    private static final int SESSION_SECONDS = 1800;

    private GeneratedEvents() {}

    /** @param botRows of one more user, who has a segment of their own; 0 for none */
    public static List<Segment> segments(long rows, int botRows, long seed) {
        int count = Math.toIntExact((rows + SEGMENT_ROWS - 1) / SEGMENT_ROWS);
        return IntStream.range(0, count + (botRows > 0 ? 1 : 0))
                .parallel()
                .mapToObj(i -> segment(
                        i == count ? botRows : (int) Math.min(SEGMENT_ROWS, rows - (long) i * SEGMENT_ROWS),
                        i == count,
                        new SplittableRandom(seed * 1_000_003 + i)))
                .toList();
    }

    private static Segment segment(int rows, boolean bot, SplittableRandom random) {
        long[] ticks = new long[rows];
        long[] userEnds = new long[Bits.words(rows)];
        int[] apps = new int[rows];
        for (int from = 0, to; from < rows; from = to) {
            to = bot ? rows : (int) Math.min(rows, from + 20 / Math.sqrt(1 - random.nextDouble()));
            long[] sessions = random.longs(bot ? 1000 : SESSIONS, START, START + DAYS * 86_400 - SESSION_SECONDS)
                    .toArray();
            for (int row = from; row < to; row++) {
                ticks[row] = sessions[random.nextInt(sessions.length)] + random.nextInt(SESSION_SECONDS);
            }
            Arrays.sort(ticks, from, to);
            Arrays.fill(apps, from, to, random.nextInt(APPS));
            userEnds[(to - 1) >>> 6] |= 1L << (to - 1);
        }
        int[] events = random.doubles(rows)
                .mapToInt(x -> (int) (x * x * Question.EVENTS.size()))
                .toArray();
        return Segment.of(
                ticks,
                userEnds,
                List.of(events, apps, random.ints(rows, 0, DURATIONS).toArray()));
    }
}
