package io.sluice.offload.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.analysis.scan.Funnel;
import io.sluice.offload.engine.CpuEngine;
import io.sluice.offload.engine.Grouping;
import io.sluice.offload.engine.Plan;
import io.sluice.offload.engine.RandomQueries;
import io.sluice.offload.store.Segment;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The kernels against the CPU engine, which is itself tested against ClickHouse. */
class GpuEngineTest {
    private static final int SEEDS = Integer.getInteger("sluice.seeds", 12);
    private static final CpuEngine CPU = new CpuEngine();

    @BeforeAll
    static void needDevice() {
        DriverDouble.needDevice();
    }

    @Test
    void randomQueriesEqualTheCpu() {
        try (GpuEngine gpu = new GpuEngine(0)) {
            for (int seed = 0; seed < SEEDS; seed++) {
                RandomQueries random = new RandomQueries(seed);
                List<Segment> segments = IntStream.of(1, 64, 8192, 65, 17_000 + seed)
                        .mapToObj(random::segment)
                        .toList();
                for (int query = 0; query < 24; query++) {
                    assertSame(gpu, random.plan(query), segments, "seed " + seed + ", query " + query);
                }
            }
        }
    }

    @Test
    void everyCombinationOfModesEqualsTheCpu() {
        try (GpuEngine gpu = new GpuEngine(0)) {
            for (int round = 0; round < 8 * SEEDS; round++) {
                RandomQueries random = new RandomQueries(round);
                Plan plan = random.plan(0);
                Funnel funnel = (Funnel) plan.analysis();
                Funnel strict = Funnel.plain(funnel.steps(), funnel.windowTicks(), RandomQueries.modes(round));
                assertSame(
                        gpu,
                        Plan.of(strict, plan.filter(), plan.conditions(), Grouping.NONE),
                        List.of(random.segment(9000)),
                        "round " + round);
            }
        }
    }

    @Test
    void whatExceedsTheBudgetStreamsThroughAndOlderDataMakesRoom() {
        long budget = 1 << 20;
        try (GpuEngine gpu = new GpuEngine(budget)) {
            for (int seed = 0; seed < 2; seed++) {
                RandomQueries random = new RandomQueries(seed);
                List<Segment> segments = IntStream.range(0, 60)
                        .mapToObj(i -> random.segment(i == 40 ? 20_000 : 3000))
                        .toList();
                for (int query = 0; query < 4; query++) {
                    Plan plan = random.plan(query);
                    assertSame(gpu, plan, segments, "seed " + seed + ", query " + query);
                    assertThat(gpu.missing(Job.of(plan).orElseThrow(), segments))
                            .hasSizeBetween(1, 59);
                    assertThat(gpu.residentBytes()).isBetween(budget / 2, budget);
                }
            }
        }
    }

    @Test
    void usersWhoHaveLeftASegmentStopCounting() {
        try (GpuEngine gpu = new GpuEngine(0)) {
            RandomQueries random = new RandomQueries(5);
            List<Segment> before = List.of(random.segment(500));
            List<Segment> after = List.of(before.get(0).keeping(before.get(0).rowsOf(user -> user % 2 == 0)));
            Plan plan = random.plan(3);
            assertThat(CPU.run(plan, before).totals().toString())
                    .isNotEqualTo(CPU.run(plan, after).totals().toString());
            List.of(before, after, before, List.<Segment>of()).forEach(segments -> assertSame(gpu, plan, segments, ""));
            gpu.release(after);
            assertThat(gpu.residentBytes()).isZero();
        }
    }

    private static void assertSame(GpuEngine gpu, Plan plan, List<Segment> segments, String which) {
        assertThat(gpu.run(Job.of(plan).orElseThrow(), segments).toString())
                .as("%s: %s", which, plan.analysis())
                .isEqualTo(CPU.run(plan, segments).totals().toString());
    }
}
