package io.sluice.command;

import java.util.function.Supplier;

/** @param cpuSeconds of the whole process, on all its threads */
public record Timing(double wallSeconds, double cpuSeconds) {
    /** Starts a clock. The supplier reads it. */
    public static Supplier<Timing> start() {
        long nanos = System.nanoTime();
        double cpu = cpuSeconds(ProcessHandle.current());
        return () -> new Timing((System.nanoTime() - nanos) / 1e9, cpuSeconds(ProcessHandle.current()) - cpu);
    }

    public static double cpuSeconds(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
    }
}
