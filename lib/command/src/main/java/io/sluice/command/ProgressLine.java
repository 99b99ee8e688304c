package io.sluice.command;

import io.sluice.core.Parallel;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A line that is redrawn on standard error, and wiped at the end. */
public final class ProgressLine implements AutoCloseable {
    private static final int WIDTH = 30;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(Parallel.DAEMONS);
    private boolean shown;

    /** Such as {@code [###---]  50%  1.0 GB of 2.0 GB}. */
    public static String bar(long bytes, long totalBytes) {
        return "[%s] %3d%%  %s of %s"
                .formatted(
                        Units.bar(bytes, totalBytes, WIDTH),
                        100 * bytes / Math.max(1, totalBytes),
                        Units.bytes(bytes),
                        Units.bytes(totalBytes));
    }

    public synchronized void start(Supplier<String> text) {
        shown = true;
        var unused = timer.scheduleAtFixedRate(() -> draw(text.get()), 0, 250, TimeUnit.MILLISECONDS);
    }

    @Override
    public synchronized void close() {
        timer.shutdown();
        draw("");
        shown = false;
    }

    private synchronized void draw(String text) {
        if (shown) {
            System.err.print("\r" + text + "\033[K");
        }
    }
}
