package io.sluice.receive;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sluice.core.protocol.StagedPart;
import java.time.Duration;
import java.util.function.IntSupplier;

/** What {@code /metrics} reports. No label holds a user's text. */
final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    Metrics(IntSupplier runningUploads) {
        new JvmMemoryMetrics().bindTo(registry);
        Gauge.builder("sluice.receive.uploads.running", runningUploads::getAsInt)
                .register(registry);
    }

    void call(String step, int status, long nanos) {
        Timer.builder("sluice.receive.calls")
                .tags("step", step, "status", Integer.toString(status))
                .register(registry)
                .record(Duration.ofNanos(nanos));
    }

    void received(StagedPart part) {
        registry.counter("sluice.receive.rows")
                .increment((double) part.content().rows());
        registry.counter("sluice.receive.bytes").increment((double) part.bytes());
    }

    String text() {
        return registry.scrape();
    }
}
