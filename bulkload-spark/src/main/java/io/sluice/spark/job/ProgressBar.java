package io.sluice.spark.job;

import io.sluice.command.ProgressLine;
import java.util.Objects;
import org.apache.hadoop.fs.FileSystem;

/** How much of the input this process has read. */
final class ProgressBar implements AutoCloseable {
    private final ProgressLine line = new ProgressLine();

    void start(long inputBytes) {
        long before = bytesRead();
        line.start(() -> ProgressLine.bar(Math.min(inputBytes, bytesRead() - before), inputBytes) + " read");
    }

    @Override
    public void close() {
        line.close();
    }

    private static long bytesRead() {
        long bytes = 0;
        for (var statistics = FileSystem.getGlobalStorageStatistics().iterator(); statistics.hasNext(); ) {
            bytes += Objects.requireNonNullElse(statistics.next().getLong("bytesRead"), 0L);
        }
        return bytes;
    }
}
