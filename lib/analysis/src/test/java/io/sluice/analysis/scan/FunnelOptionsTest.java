package io.sluice.analysis.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What windowFunnel lacks, against trying every chain of a user's events. */
class FunnelOptionsTest {
    private record Event(long tick, int conditions, int item) {}

    /** The step and the time of each event. */
    private record Link(int step, Event event) {}

    @Test
    void randomOptionsEqualTryingEveryChain() {
        for (int seed = 0; seed < 6000; seed++) {
            Random random = new Random(new SplittableRandom(seed).nextLong());
            Funnel funnel = funnel(random);
            List<List<Event>> users =
                    Stream.generate(() -> events(random)).limit(6).toList();
            Totals expected = new Totals();
            users.forEach(events -> count(funnel, events, expected));
            assertThat(scan(funnel, users).toString())
                    .as("seed %d: %s", seed, funnel)
                    .isEqualTo(expected.toString());
        }
    }

    private static Funnel funnel(Random random) {
        int steps = 2 + random.nextInt(3);
        Funnel.Options options = new Funnel.Options(
                random.nextInt(3) == 0 ? random.longs(steps - 1, 0, 6).boxed().toList() : List.of(),
                random.nextInt(3) == 0 ? random.nextInt(1 << (steps - 1)) : 0,
                random.nextInt(3) == 0 ? random.nextInt(1 << steps) & ~1 : 0,
                random.nextInt(4) == 0,
                random.nextInt(4) == 0);
        boolean increase = !options.equals(Funnel.Options.NONE) && random.nextInt(3) == 0;
        return new Funnel(
                steps,
                random.nextInt(12),
                increase ? Set.of(Funnel.Mode.STRICT_INCREASE) : Set.of(),
                random.nextBoolean() ? Span.ALWAYS : new Span(2, 8),
                options,
                new Funnel.Detail(null, Funnel.Timing.FIRST, null));
    }

    private static List<Event> events(Random random) {
        return random.longs(1 + random.nextInt(9), 0, 14)
                .sorted()
                .mapToObj(tick -> new Event(tick, random.nextInt(256) & random.nextInt(512), random.nextInt(2)))
                .toList();
    }

    private static Totals scan(Funnel funnel, List<List<Event>> users) {
        List<Event> rows = users.stream().flatMap(List::stream).toList();
        Set<Event> lasts = Collections.newSetFromMap(new IdentityHashMap<>());
        users.forEach(events -> lasts.add(events.get(events.size() - 1)));
        Scan scan = funnel.newScan();
        scan.add(new Rows() {
            @Override
            public Timeline timeline() {
                return Timeline.of(
                        rows.stream().mapToLong(Event::tick).toArray(),
                        Bits.of(rows.size(), row -> lasts.contains(rows.get(row))));
            }

            @Override
            public long[] kept() {
                return Bits.all(rows.size());
            }

            @Override
            public long[] meeting(int condition) {
                return Bits.of(rows.size(), row -> has(rows.get(row).conditions, condition));
            }

            @Override
            public Keys held() {
                return funnel.options().holds() ? new Keys(row -> rows.get(row).item, false) : Keys.NONE;
            }
        });
        return scan.totals(key -> List.of());
    }

    /** The furthest chain, then the longest, then the first to end, then the last to start, and then the latest from its end back. */
    private static void count(Funnel funnel, List<Event> events, Totals totals) {
        List<List<Link>> chains = new ArrayList<>();
        extend(funnel, events, List.of(), 0, chains);
        Function<List<Link>, long[]> rank = chain -> {
            Link last = chain.get(chain.size() - 1);
            LongStream back = IntStream.range(0, chain.size())
                    .mapToObj(i -> chain.get(chain.size() - 1 - i))
                    .flatMapToLong(link -> LongStream.of(link.event.tick, link.step));
            return LongStream.concat(
                            LongStream.of(last.step, chain.size(), -last.event.tick, chain.get(0).event.tick), back)
                    .toArray();
        };
        chains.stream()
                .max(Comparator.comparing(rank, Arrays::compare))
                .ifPresent(best -> best.forEach(link -> {
                    Measure measure = new Measure();
                    measure.count = 1;
                    if (link.step > 0) {
                        measure.addDuration(link.event.tick - best.get(0).event.tick, 1);
                    }
                    totals.add(new Totals.Key(List.of(), 0, link.step), measure);
                }));
    }

    private static void extend(Funnel funnel, List<Event> events, List<Link> chain, int used, List<List<Link>> chains) {
        boolean anyOrder = funnel.options().anyOrder();
        for (int condition = 0; condition < funnel.steps(); condition++) {
            for (Event event : events) {
                Link link = new Link(anyOrder ? chain.size() : condition, event);
                if (has(event.conditions, condition) && !has(used, condition) && fits(funnel, events, chain, link)) {
                    List<Link> longer =
                            Stream.concat(chain.stream(), Stream.of(link)).toList();
                    chains.add(longer);
                    extend(funnel, events, longer, used | 1 << condition, chains);
                }
            }
        }
    }

    private static boolean fits(Funnel funnel, List<Event> events, List<Link> chain, Link next) {
        long tick = next.event.tick;
        if (chain.isEmpty()) {
            return next.step == 0
                    && tick >= funnel.span().since()
                    && tick < funnel.span().until();
        }
        Funnel.Options options = funnel.options();
        Link last = chain.get(chain.size() - 1);
        Predicate<Event> sameItem = event -> !options.holds() || event.item == last.event.item;
        IntPredicate excluded = gap -> has(options.excludingGaps(), gap)
                && events.stream()
                        .filter(sameItem)
                        .anyMatch(event -> event.tick > last.event.tick
                                && event.tick < tick
                                && has(
                                        event.conditions,
                                        funnel.steps() + Integer.bitCount(options.excludingGaps() & ((1 << gap) - 1))));
        return next.step > last.step
                && sameItem.test(next.event)
                && tick >= last.event.tick + (funnel.has(Funnel.Mode.STRICT_INCREASE) ? 1 : 0)
                && tick - chain.get(0).event.tick <= funnel.windowTicks()
                && IntStream.range(last.step + 1, next.step).allMatch(step -> has(options.optionalSteps(), step))
                && IntStream.range(last.step, next.step).noneMatch(excluded)
                && (options.gapTicks().isEmpty()
                        || tick - last.event.tick
                                <= IntStream.range(last.step, next.step)
                                        .mapToLong(options.gapTicks()::get)
                                        .sum());
    }

    private static boolean has(int bits, int bit) {
        return (bits >>> bit & 1) != 0;
    }
}
