package io.sluice.offload.gpu;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.offload.engine.CpuEngine;
import io.sluice.offload.engine.Engine;
import io.sluice.offload.engine.Plan;
import io.sluice.offload.store.Segment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import jcuda.CudaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides for each query between the GPU and the CPU, which answers whenever the GPU cannot. */
public final class Dispatcher implements Engine, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    /** Below this, the CPU is done before a kernel has started and its totals have come back. */
    static final long MIN_ROWS = 1 << 20;

    public enum Choice {
        AUTO,
        CPU,
        GPU
    }

    /**
     * @param budgetBytes of device memory; 0 for three quarters of what is free
     * @param pause after a failure, before the device gets another chance
     */
    public record Settings(Choice choice, long budgetBytes, Duration pause) {
        public static Settings of(Choice choice, long budgetBytes) {
            return new Settings(choice, budgetBytes, Duration.ofMinutes(5));
        }
    }

    private final Settings settings;
    private final CpuEngine cpu = new CpuEngine();
    private final AtomicReference<@Nullable GpuEngine> gpu = new AtomicReference<>();
    private final AtomicLong failures = new AtomicLong();
    private final AtomicBoolean loading = new AtomicBoolean();
    /** Opens the device, loads it and closes it. */
    private final ScheduledExecutorService background = Executors.newSingleThreadScheduledExecutor(Parallel.DAEMONS);

    /** @throws SluiceException if the choice is the GPU, and there is none that works */
    public Dispatcher(Settings settings) {
        this.settings = settings;
        if (settings.choice == Choice.GPU) {
            try {
                open();
            } catch (CudaException e) {
                throw new SluiceException("cannot use the GPU: " + e.getMessage(), e);
            }
        } else if (settings.choice == Choice.AUTO) {
            background.execute(this::tryToOpen);
        }
    }

    @Override
    public Answer run(Plan plan, List<Segment> all) {
        GpuEngine device = gpu.get();
        List<Segment> segments = plan.prune(all);
        Optional<Job> job = device != null && (settings.choice == Choice.GPU || isLarge(segments))
                ? Job.of(plan)
                : Optional.empty();
        if (device != null && job.isPresent()) {
            try {
                return settings.choice == Choice.GPU
                        ? onGpu(device, job.get(), segments)
                        : share(device, job.get(), segments);
            } catch (CudaException e) {
                giveUp(device, e);
            }
        }
        return cpu.run(plan, segments);
    }

    @Override
    public void release(List<Segment> segments) {
        GpuEngine device = gpu.get();
        if (device != null) {
            guarded(device, () -> device.release(segments));
        }
    }

    /** The GPU in use. */
    public Optional<Device> device() {
        return Optional.ofNullable(gpu.get()).map(GpuEngine::device);
    }

    public long residentBytes() {
        return Optional.ofNullable(gpu.get()).map(GpuEngine::residentBytes).orElse(0L);
    }

    /** How often the GPU could not be opened, or failed in use. */
    public long failures() {
        return failures.get();
    }

    /** Waits until the device has been checked, and has what earlier queries missed on it. */
    public void settle() {
        CompletableFuture.runAsync(() -> {}, background).join();
    }

    @Override
    public void close() {
        settle();
        background.shutdownNow();
        Optional.ofNullable(gpu.getAndSet(null)).ifPresent(GpuEngine::close);
    }

    /** The CPU scans a segment sooner than the bus could move it, so each takes those that it has. */
    private Answer share(GpuEngine device, Job job, List<Segment> segments) {
        List<Segment> missing = device.missing(job, segments);
        if (missing.isEmpty()) {
            return onGpu(device, job, segments);
        }
        List<Segment> held = GpuEngine.without(segments, missing);
        List<Supplier<Answer>> shares = isLarge(held)
                ? List.of(() -> cpu.run(job.plan(), missing), () -> onGpu(device, job, held))
                : List.of(() -> cpu.run(job.plan(), segments));
        Answer answer = Parallel.map(shares, Supplier::get).stream()
                .reduce(Answer::plus)
                .orElseThrow();
        if (loading.compareAndSet(false, true)) {
            background.execute(() -> load(device, job, segments));
        }
        return answer;
    }

    private void load(GpuEngine device, Job job, List<Segment> segments) {
        try {
            guarded(device, () -> {
                while (device.loadSome(job, segments)) {
                    Parallel.sleep(Duration.ofMillis(1)); // queries get their turns in between
                }
            });
        } finally {
            loading.set(false);
        }
    }

    private static Answer onGpu(GpuEngine device, Job job, List<Segment> segments) {
        return new Answer(device.run(job, segments), Set.of("gpu"));
    }

    private static boolean isLarge(List<Segment> segments) {
        long rows = 0;
        for (int i = 0; i < segments.size() && rows < MIN_ROWS; i++) {
            rows += segments.get(i).timeline().rows();
        }
        return rows >= MIN_ROWS;
    }

    private void open() {
        GpuEngine device = new GpuEngine(settings.budgetBytes);
        try {
            SelfCheck.run(device, cpu);
            LOG.info("analyses run on {}", device.device().name());
        } catch (CudaException e) {
            closeBroken(device);
            throw e;
        }
        gpu.set(device);
    }

    private void tryToOpen() {
        try {
            open();
        } catch (CudaException e) {
            failures.incrementAndGet();
            LOG.info("analyses run on the CPU: {}", e.getMessage());
        }
    }

    private void guarded(GpuEngine device, Runnable work) {
        try {
            work.run();
        } catch (CudaException e) {
            giveUp(device, e);
        }
    }

    private void giveUp(GpuEngine device, CudaException cause) {
        if (gpu.compareAndSet(device, null)) {
            failures.incrementAndGet();
            LOG.warn(
                    "the GPU failed with {}; the CPU answers, and the GPU is tried again in {} s",
                    cause.getMessage(),
                    settings.pause.toSeconds());
            closeBroken(device);
            var _ = background.schedule(this::tryToOpen, settings.pause.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private static void closeBroken(GpuEngine device) {
        try {
            device.close();
        } catch (CudaException e) {
            LOG.debug("a context that has failed fails every call, until it ends", e);
        }
    }
}
