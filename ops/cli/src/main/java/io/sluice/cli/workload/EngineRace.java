package io.sluice.cli.workload;

import io.sluice.analysis.Choices;
import io.sluice.analysis.scan.Buckets;
import io.sluice.analysis.scan.Funnel;
import io.sluice.analysis.scan.Paths;
import io.sluice.analysis.scan.Retention;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Trend;
import io.sluice.core.SluiceException;
import io.sluice.offload.condition.RowFilter;
import io.sluice.offload.engine.CpuEngine;
import io.sluice.offload.engine.Dimension;
import io.sluice.offload.engine.Engine;
import io.sluice.offload.engine.Grouping;
import io.sluice.offload.engine.Plan;
import io.sluice.offload.gpu.Dispatcher;
import io.sluice.offload.store.Segment;
import io.sluice.offload.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Times the reference queries on the GPU and on the CPU engine, and compares every answer. */
public record EngineRace(Dispatcher gpu, List<Segment> segments, int runs) {
    /**
     * @param firstMillis of the first run on the GPU, which copies the columns that it lacks
     * @param bandwidthShare the size of the times, bitmaps and codes that the query needs, over the time, as a share of the device's peak
     */
    public record Result(
            String name,
            double cpuMillis,
            double gpuMillis,
            double firstMillis,
            double rowsPerSecond,
            double bandwidthShare) {}

    /** Each is a plan for each round, with the bits of codes that it needs of a row. */
    public enum Query {
        FUNNEL(4),
        STRICT_ORDER(4),
        STRICT_ONCE(4),
        FILTERED(4 + 3 + 16),
        RETENTION(4),
        RECURRING(4),
        PATHS(4 + 8),
        TREND(4);

        private final int codeBits;

        Query(int codeBits) {
            this.codeBits = codeBits;
        }
    }

    public Result run(Query query) {
        CpuEngine cpu = new CpuEngine();
        List<Double> cpuMillis = new ArrayList<>();
        List<Double> gpuMillis = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int round = 0; round <= runs; round++) {
            expected.add(time(cpu, plan(query, round), cpuMillis).totals().toString());
        }
        for (int round = 0; round <= runs; round++) {
            Engine.Answer answer = time(gpu, plan(query, round), gpuMillis);
            if (!answer.engines().equals(Set.of("gpu"))
                    || !answer.totals().toString().equals(expected.get(round))) {
                throw new SluiceException("the GPU failed, or disagrees with the CPU, on " + Choices.label(query));
            }
        }
        double rows = segments.stream()
                .mapToDouble(segment -> segment.timeline().rows())
                .sum();
        double seconds = Medians.of(gpuMillis.subList(1, runs + 1), millis -> millis) / 1000;
        double bytes = rows * (32 + 3 + query.codeBits) / 8;
        return new Result(
                Choices.label(query),
                Medians.of(cpuMillis.subList(1, runs + 1), millis -> millis),
                1000 * seconds,
                gpuMillis.get(0),
                rows / seconds,
                bytes / seconds / gpu.device().orElseThrow().bytesPerSecond());
    }

    private Engine.Answer time(Engine engine, Plan plan, List<Double> millis) {
        long start = System.nanoTime();
        Engine.Answer answer = engine.run(plan, segments);
        millis.add((System.nanoTime() - start) / 1e6);
        return answer;
    }

    private static Plan plan(Query query, int round) {
        Buckets days = Buckets.of(LongStream.rangeClosed(0, GeneratedEvents.DAYS)
                .map(EngineRace::day)
                .toArray());
        return switch (query) {
            case FUNNEL -> checkout(round, Set.of());
            case STRICT_ORDER -> checkout(round, Set.of(Funnel.Mode.STRICT_ORDER));
            case STRICT_ONCE -> checkout(round, Set.of(Funnel.Mode.STRICT_ONCE));
            case FILTERED ->
                Plan.of(
                        Funnel.plain(3, 86_400 + round, Set.of()),
                        new RowFilter.All(List.of(
                                codes(GeneratedEvents.APP, GeneratedEvents.APPS, app -> app == 3),
                                new RowFilter.Times(new Span(day(1), day(4))))),
                        List.of(
                                event("search"),
                                new RowFilter.All(List.of(
                                        event("click"),
                                        codes(
                                                GeneratedEvents.DURATION,
                                                GeneratedEvents.DURATIONS,
                                                millis -> millis > 5000))),
                                event("order_pay")),
                        Grouping.NONE);
            case RETENTION, RECURRING ->
                Plan.of(
                        new Retention(days, 6, query == Query.RECURRING, false, Span.ALWAYS),
                        RowFilter.everyRow(),
                        List.of(event("session_start"), event("view")),
                        Grouping.NONE);
            case PATHS ->
                Plan.of(
                        new Paths(
                                Question.EVENTS.size(),
                                5,
                                1800 + round,
                                Paths.Direction.FORWARD,
                                false,
                                false,
                                Span.ALWAYS),
                        RowFilter.everyRow(),
                        List.of(event("search")),
                        new Grouping(List.of(new Dimension(
                                Store.EVENT,
                                IntStream.range(0, Question.EVENTS.size()).toArray(),
                                Question.EVENTS))));
            case TREND -> Plan.of(new Trend(days, false, Span.ALWAYS), event("view"), List.of(), Grouping.NONE);
        };
    }

    private static Plan checkout(int round, Set<Funnel.Mode> modes) {
        List<RowFilter> steps =
                Question.CHECKOUT.stream().map(EngineRace::event).toList();
        return Plan.of(Funnel.plain(steps.size(), 3600 + round, modes), RowFilter.everyRow(), steps, Grouping.NONE);
    }

    private static long day(long number) {
        return GeneratedEvents.START + number * 86_400;
    }

    private static RowFilter event(String name) {
        return codes(
                Store.EVENT,
                Question.EVENTS.size(),
                code -> Question.EVENTS.get(code).equals(name));
    }

    private static RowFilter codes(int column, int count, IntPredicate test) {
        byte[] accepted = new byte[count];
        for (int code = 0; code < count; code++) {
            accepted[code] = (byte) (test.test(code) ? 1 : 0);
        }
        return RowFilter.Codes.of(column, accepted);
    }
}
