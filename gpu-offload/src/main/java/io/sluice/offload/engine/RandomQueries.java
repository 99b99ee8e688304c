package io.sluice.offload.engine;

import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Buckets;
import io.sluice.analysis.scan.Funnel;
import io.sluice.analysis.scan.Paths;
import io.sluice.analysis.scan.Retention;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Trend;
import io.sluice.offload.condition.RowFilter;
import io.sluice.offload.store.Segment;
import io.sluice.offload.store.Store;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Seeded events that are dense with ties, and queries over them that every engine can run, to compare engines. */
public final class RandomQueries {
    /** The number of codes in each column from {@link Store#EVENT} on: few, too many to list, and too many for planes. */
    public static final List<Integer> CODES = List.of(6, 40, 3000);

    private static final int INSTANTS = 300;

    private final Random random;
    /** Between two instants. A long one takes the times past 32 bits. */
    private final long tick;

    private final long origin;

    public RandomQueries(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        tick = seed % 4 == 3 ? 1_000_000_007 : 1;
        origin = seed % 3 == 2 ? -100 * tick : 1_700_000_000;
    }

    /** Most users have a few events, and one in fifty up to half of the rows. */
    public Segment segment(int rows) {
        long[] ticks = new long[rows];
        long[] userEnds = new long[Bits.words(rows)];
        for (int from = 0, to; from < rows; from = to) {
            to = Math.min(rows, from + 1 + random.nextInt(random.nextInt(50) == 0 ? rows / 2 + 1 : 20));
            int spread = pick(1, 4, 12, 40, INSTANTS);
            int start = random.nextInt(INSTANTS - spread + 1);
            for (int row = from; row < to; row++) {
                ticks[row] = instant(start + random.nextInt(spread));
            }
            Arrays.sort(ticks, from, to);
            userEnds[(to - 1) >>> 6] |= 1L << (to - 1);
        }
        Segment whole = Segment.of(
                ticks,
                userEnds,
                CODES.stream()
                        .map(codes -> random.ints(rows, 0, random.nextInt(4) == 0 ? codes / 2 : codes)
                                .toArray())
                        .toList());
        long[] gone = Bits.or(whole.rowsOf(user -> user % 9 == 8), Bits.of(rows, row -> row % 31 == 30));
        return whole.keeping(Bits.andNot(whole.alive(), gone));
    }

    /** Consecutive numbers go through the analyses, and through the combinations of a funnel's modes. */
    public Plan plan(int number) {
        RowFilter filter = random.nextBoolean() ? RowFilter.everyRow() : new RowFilter.Any(conditions(2));
        Span span = random.nextInt(3) == 0 ? span() : Span.ALWAYS;
        Buckets buckets = buckets();
        return switch (number % 8) {
            case 1, 5 ->
                Plan.of(
                        new Retention(buckets, pick(1, 3, 30), random.nextBoolean(), random.nextBoolean(), span),
                        filter,
                        conditions(2),
                        Grouping.NONE);
            case 2, 6 -> paths(filter, span);
            case 3 -> Plan.of(new Trend(buckets, false, span), filter, List.of(), Grouping.NONE);
            default -> {
                int steps = pick(1, 2, 3, 3, 4, 4, 6, Funnel.MAX_STEPS);
                Set<Funnel.Mode> modes = modes(number == 0 ? 0 : random.nextInt(32));
                yield Plan.of(
                        new Funnel(
                                steps,
                                tick * pick(0, 1, 5, 30, INSTANTS),
                                modes,
                                span,
                                Funnel.Options.NONE,
                                Funnel.Detail.NONE),
                        filter,
                        conditions(steps),
                        Grouping.NONE);
            }
        };
    }

    /** A bit for each mode. allow_reentry is left out where it is not allowed. */
    public static Set<Funnel.Mode> modes(int bits) {
        Set<Funnel.Mode> modes = EnumSet.allOf(Funnel.Mode.class);
        List<Funnel.Mode> all = List.copyOf(modes);
        modes.removeIf(mode -> (bits >> all.indexOf(mode) & 1) == 0);
        modes.removeIf(mode -> mode == Funnel.Mode.ALLOW_REENTRY && (bits & 1) == 0);
        return modes;
    }

    private Plan paths(RowFilter filter, Span span) {
        int column = random.nextInt(CODES.size());
        int nodes = pick(3, 6, 50);
        Dimension node = new Dimension(
                Store.EVENT + column,
                random.ints(CODES.get(column), 0, nodes).toArray(),
                IntStream.range(0, nodes).mapToObj(i -> "n" + i).toList());
        Paths paths = new Paths(
                nodes,
                pick(2, 5, 40),
                tick * pick(0, 2, 10, INSTANTS),
                List.of(Paths.Direction.values()).get(random.nextInt(3)),
                random.nextBoolean(),
                false,
                span);
        return Plan.of(paths, filter, conditions(2), new Grouping(List.of(node)));
    }

    private List<RowFilter> conditions(int count) {
        return Stream.generate(() -> condition(0)).limit(count).toList();
    }

    private RowFilter condition(int depth) {
        int kind = random.nextInt(depth < 2 ? 10 : 8);
        if (kind >= 8) {
            List<RowFilter> parts = Stream.generate(() -> condition(depth + 1))
                    .limit(pick(2, 3))
                    .toList();
            return kind == 8 ? new RowFilter.All(parts) : new RowFilter.Any(parts);
        }
        if (kind == 7) {
            return new RowFilter.Times(span());
        }
        int column = Math.max(0, kind - 4);
        byte[] accepted = new byte[CODES.get(column)];
        int percent = pick(10, 30, 50, 90);
        for (int code = 0; code < accepted.length; code++) {
            accepted[code] = (byte) (random.nextInt(100) < percent ? 1 : 0);
        }
        accepted[random.nextInt(accepted.length)] = 1;
        return RowFilter.Codes.of(Store.EVENT + column, accepted);
    }

    private Buckets buckets() {
        int shortest = pick(1, 5, 40);
        LongStream.Builder starts = LongStream.builder().add(instant(0));
        for (int at = 0; at < INSTANTS; ) {
            at += random.nextInt(8) == 0 ? 1 : shortest + random.nextInt(shortest);
            starts.add(instant(at));
        }
        return Buckets.of(starts.build().toArray());
    }

    private Span span() {
        int since = random.nextInt(INSTANTS / 2);
        return new Span(
                random.nextBoolean() ? instant(since) : Long.MIN_VALUE, instant(since + random.nextInt(INSTANTS)));
    }

    private long instant(int number) {
        return origin + number * tick;
    }

    private int pick(int... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
