package io.sluice.spark.job;

import io.sluice.command.Units;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileSystem;

/** How much of the input this process has read, redrawn on standard error. */
final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 40;

    private long totalBytes;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private boolean shown;

    synchronized void start(long inputBytes) {
        totalBytes = Math.max(1, inputBytes);
        shown = true;
        long before = bytesRead();
        var unused = timer.scheduleAtFixedRate(
                () -> draw(Math.min(inputBytes, bytesRead() - before)), 0, 250, TimeUnit.MILLISECONDS);
    }

    @Override
    public synchronized void close() {
        timer.shutdown();
        if (shown) {
            System.err.print("\r\033[K");
        }
        shown = false;
    }

    private synchronized void draw(long bytes) {
        int filled = (int) (WIDTH * bytes / totalBytes);
        if (shown) {
            System.err.printf(
                    "\r[%s%s] %3d%%  %s of %s read\033[K",
                    "#".repeat(filled),
                    "-".repeat(WIDTH - filled),
                    100 * bytes / totalBytes,
                    Units.bytes(bytes),
                    Units.bytes(totalBytes));
        }
    }

    private static long bytesRead() {
        long bytes = 0;
        for (var statistics = FileSystem.getGlobalStorageStatistics().iterator(); statistics.hasNext(); ) {
            bytes += Objects.requireNonNullElse(statistics.next().getLong("bytesRead"), 0L);
        }
        return bytes;
    }
}
