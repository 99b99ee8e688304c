package io.sluice.offload;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sluice.analysis.Choices;
import io.sluice.analysis.query.View;
import io.sluice.offload.gpu.Dispatcher;
import java.time.Duration;
import java.util.stream.LongStream;

/** What {@code /metrics} reports. No label holds a user's text. */
final class SidecarMetrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    SidecarMetrics(LocalShard shard, Dispatcher engine) {
        new JvmMemoryMetrics().bindTo(registry);
        Gauge.builder("sluice.offload.resident.bytes", shard::bytes).register(registry);
        Gauge.builder("sluice.offload.gpu.up", () -> engine.device().isPresent() ? 1 : 0)
                .register(registry);
        Gauge.builder("sluice.offload.gpu.resident.bytes", engine::residentBytes)
                .register(registry);
        FunctionCounter.builder("sluice.offload.gpu.failures", engine, Dispatcher::failures)
                .register(registry);
    }

    /** @param engines "none" if it failed */
    void query(View view, String engines, long nanos) {
        Timer.builder("sluice.offload.queries")
                .tags("view", Choices.label(view), "engine", engines)
                .serviceLevelObjectives(LongStream.of(10, 30, 100, 300, 1000, 3000, 10_000, 60_000)
                        .mapToObj(Duration::ofMillis)
                        .toArray(Duration[]::new))
                .register(registry)
                .record(Duration.ofNanos(nanos));
    }

    String text() {
        return registry.scrape();
    }
}
