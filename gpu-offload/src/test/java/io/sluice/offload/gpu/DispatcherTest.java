package io.sluice.offload.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.analysis.scan.Funnel;
import io.sluice.offload.condition.RowFilter;
import io.sluice.offload.engine.CpuEngine;
import io.sluice.offload.engine.Engine;
import io.sluice.offload.engine.Grouping;
import io.sluice.offload.engine.Plan;
import io.sluice.offload.engine.RandomQueries;
import io.sluice.offload.store.Segment;
import io.sluice.offload.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which engine answers, and that an answer stays right whatever the device does. */
class DispatcherTest {
    private static final int OUT_OF_MEMORY = 2;
    private static final int ILLEGAL_ADDRESS = 700;
    private static final RandomQueries RANDOM = new RandomQueries(1);
    private static final Plan PLAN = RANDOM.plan(0);
    private static final List<Segment> SMALL =
            Stream.generate(() -> RANDOM.segment(4000)).limit(12).toList();
    private static final List<Segment> LARGE = Stream.generate(() -> RANDOM.segment((int) Dispatcher.MIN_ROWS / 4))
            .limit(4)
            .toList();

    private DriverDouble driver;

    @BeforeEach
    void reset() {
        driver = DriverDouble.get();
        driver.doubleReset();
    }

    @AfterEach
    void nothingLeaks() {
        if (driver != null) {
            assertThat(driver.doubleLeaks()).isZero();
            driver.doubleReset();
        }
    }

    @Test
    void autoSendsTheGpuOnlyLargeQueriesOnWhatItHolds() {
        try (Dispatcher engine = open(Dispatcher.Choice.AUTO, 0)) {
            assertThat(engines(engine, PLAN, SMALL)).containsExactly("cpu");
            assertThat(engines(engine, PLAN, LARGE)).containsExactly("cpu");
            engine.settle();
            assertThat(engines(engine, PLAN, LARGE)).containsExactly("gpu");
            assertThat(engines(
                            engine,
                            PLAN,
                            Stream.concat(LARGE.stream(), SMALL.stream()).toList()))
                    .containsExactly("cpu", "gpu");
        }
    }

    @Test
    void whatHasNoKernelRunsOnTheCpu() {
        try (Dispatcher engine = open(Dispatcher.Choice.GPU, 0)) {
            RowFilter overRows = (segment, candidates) -> candidates;
            assertThat(engines(engine, PLAN, SMALL)).containsExactly("gpu");
            assertThat(engines(engine, Plan.of(PLAN.analysis(), overRows, PLAN.conditions(), Grouping.NONE), SMALL))
                    .containsExactly("cpu");
            assertThat(engines(
                            engine,
                            Plan.of(
                                    PLAN.analysis(),
                                    PLAN.filter(),
                                    PLAN.conditions(),
                                    new RandomQueries(1).plan(2).keys()),
                            SMALL))
                    .containsExactly("cpu");
            assertThat(engine.failures()).isZero();
        }
    }

    @Test
    void aDeviceThatMiscountsIsNotUsed() {
        driver.doubleMiscount(true);
        assertThatThrownBy(() -> open(Dispatcher.Choice.GPU, 0)).hasMessageContaining("disagrees with the CPU");
        try (Dispatcher engine = open(Dispatcher.Choice.AUTO, 0)) {
            assertThat(engine.device()).isEmpty();
            assertThat(engine.failures()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cuInit",
                "cuDevicePrimaryCtxRetain",
                "cuModuleLoadData",
                "cuMemGetInfo",
                "cuStreamCreate",
                "cuMemHostAlloc"
            })
    void aDeviceThatCannotStartLeavesTheCpu(String call) {
        driver.doubleFail(call, 0, OUT_OF_MEMORY);
        try (Dispatcher engine = open(Dispatcher.Choice.AUTO, 0)) {
            assertThat(engines(engine, PLAN, LARGE)).containsExactly("cpu");
            assertThat(engine.failures()).isOne();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "cuMemAlloc, 0, 2",
        "cuMemAlloc, 9, 2",
        "cuMemcpyHtoD, 5, 700",
        "cuMemset, 0, 700",
        "cuLaunchKernel, 1, 719",
        "cuStreamSynchronize, 6, 700",
        "cuMemcpyDtoH, 0, 700"
    })
    void theCpuAnswersWhenTheDeviceFails(String call, int skip, int code) {
        try (Dispatcher engine = open(Dispatcher.Choice.GPU, 300_000)) {
            driver.doubleFail(call, skip, code);
            assertThat(engines(engine, PLAN, SMALL)).containsExactly("cpu");
            assertThat(driver.doubleFaultIsPending()).isFalse();
            assertThat(engines(engine, PLAN, SMALL)).containsExactly("cpu");
            assertThat(engine.failures()).isOne();
        }
    }

    @Test
    void aFailedDeviceGetsAnotherChance() {
        try (Dispatcher engine = new Dispatcher(new Dispatcher.Settings(Dispatcher.Choice.GPU, 0, Duration.ZERO))) {
            driver.doubleFail("cuLaunchKernel", 0, ILLEGAL_ADDRESS);
            assertThat(engines(engine, PLAN, SMALL)).containsExactly("cpu");
            engine.settle();
            assertThat(engines(engine, PLAN, SMALL)).containsExactly("gpu");
        }
    }

    @Test
    void streamingKeepsToTheBudgetAndBothStreamsBusy() {
        RandomQueries random = new RandomQueries(1);
        List<Segment> segments =
                Stream.generate(() -> random.segment(4000)).limit(200).toList();
        try (Dispatcher engine = open(Dispatcher.Choice.GPU, 2 << 20)) {
            driver.doubleReset();
            assertThat(engines(engine, PLAN, segments)).containsExactly("gpu");
            assertThat(driver.doublePeakBytes()).isLessThanOrEqualTo(2 << 20);
            assertThat(driver.doubleOverlaps()).isGreaterThan(3);
        }
    }

    @Test
    void theDoubleCatchesAKernelThatReadsOutOfBounds() {
        Segment whole = SMALL.getFirst();
        Plan plan = Plan.of(
                Funnel.plain(1, 0, Set.of()),
                RowFilter.everyRow(),
                List.of(RowFilter.Codes.of(Store.EVENT, new byte[] {1, 0, 0, 0, 0, 0})),
                Grouping.NONE);
        Segment cut = new Segment(
                whole.timeline(),
                whole.users(),
                new RandomQueries(1).segment(10).coded(),
                whole.origins(),
                whole.alive());
        try (Dispatcher engine = open(Dispatcher.Choice.GPU, 0)) {
            assertThatThrownBy(() -> engine.run(plan, List.of(cut)))
                    .as("the CPU, which took over")
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThat(engine.failures()).isOne();
        }
    }

    private static Dispatcher open(Dispatcher.Choice choice, long budget) {
        Dispatcher engine = new Dispatcher(Dispatcher.Settings.of(choice, budget));
        engine.settle();
        return engine;
    }

    private static Set<String> engines(Engine engine, Plan plan, List<Segment> segments) {
        Engine.Answer answer = engine.run(plan, segments);
        assertThat(answer.totals().toString())
                .isNotEmpty()
                .isEqualTo(new CpuEngine().run(plan, segments).totals().toString());
        return answer.engines();
    }
}
