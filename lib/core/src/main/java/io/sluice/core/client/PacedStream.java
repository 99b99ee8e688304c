package io.sluice.core.client;

import io.sluice.core.Parallel;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;

/** Keeps what is written under a rate. Time spent idle earns no burst. */
public final class PacedStream extends FilterOutputStream {
    private static final int STEP_BYTES = 1 << 16;

    private final long bytesPerSecond;
    private long dueNanos = System.nanoTime();

    public PacedStream(OutputStream out, long bytesPerSecond) {
        super(out);
        this.bytesPerSecond = bytesPerSecond;
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        for (int done = 0; done < length; done += STEP_BYTES) {
            int step = Math.min(STEP_BYTES, length - done);
            out.write(bytes, from + done, step);
            dueNanos = Math.max(dueNanos, System.nanoTime()) + step * 1_000_000_000L / bytesPerSecond;
            long earlyMillis = (dueNanos - System.nanoTime()) / 1_000_000;
            if (earlyMillis > 0) {
                out.flush();
                Parallel.sleep(Duration.ofMillis(earlyMillis));
            }
        }
    }
}
