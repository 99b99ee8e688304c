package io.sluice.doris.load;

import io.sluice.core.client.HttpException;
import io.sluice.core.client.PacedStream;
import io.sluice.core.load.RowSink;
import io.sluice.doris.rows.Batches;
import io.sluice.doris.rows.Cells;
import io.sluice.doris.rows.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one task's rows as one transaction, while they are read.
 *
 * @param prefix of the labels
 * @param bytesPerSecond 0 for no limit
 */
record Uploader(Plan plan, Encoder.Encoding encoding, String prefix, long bytesPerSecond)
        implements Tasks.Work<Uploader.Result> {
    /** Rows that have been streamed are gone, so after a passing failure the driver runs the task again. */
    record Result(@Nullable Upload upload, @Nullable HttpException failure) implements Serializable {}

    String label(int task, String attempt) {
        return prefix + "_" + task + "_" + attempt;
    }

    @Override
    public Result run(int task, String attempt, Consumer<RowSink> feed) {
        StreamLoad client = plan.client();
        String label = label(task, attempt);
        Body body = new Body(feed);
        boolean kept = false;
        try {
            long transaction = client.precommit(label, plan.headers(encoding), body::send, body.batches::rows);
            kept = body.batches.rows() > 0;
            return new Result(
                    new Upload(
                            kept ? transaction : 0,
                            kept ? label : "",
                            body.batches.rows(),
                            body.bytes,
                            body.batches.digest()),
                    null);
        } catch (HttpException e) {
            if (!e.isTransient()) {
                throw e;
            }
            return new Result(null, e);
        } finally {
            if (!kept) {
                client.abort(label);
            }
        }
    }

    private final class Body extends OutputStream {
        final Batches batches = plan.batches(this::encode);
        long bytes;

        private final Encoder encoder = encoding.encoder();
        private final Consumer<RowSink> feed;
        private OutputStream socket = OutputStream.nullOutputStream();
        private @Nullable IOException broken;

        Body(Consumer<RowSink> feed) {
            this.feed = feed;
        }

        /** The HTTP client must see a failed write as that, to read a refusal that may have come first. */
        void send(OutputStream out) throws IOException {
            socket = bytesPerSecond == 0 ? out : new PacedStream(out, bytesPerSecond);
            try {
                feed.accept(batches);
                batches.flush();
            } catch (RuntimeException e) {
                if (broken != null) {
                    throw broken;
                }
                throw e;
            }
        }

        @Override
        public void write(int single) throws IOException {
            write(new byte[] {(byte) single}, 0, 1);
        }

        @Override
        public void write(byte[] source, int from, int length) throws IOException {
            socket.write(source, from, length);
            bytes += length;
        }

        private void encode(List<Cells> columns, int rows) {
            try {
                encoder.write(columns, rows, this);
            } catch (IOException e) {
                broken = e;
                throw new UncheckedIOException(e);
            }
        }
    }
}
