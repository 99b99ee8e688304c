package io.sluice.spark.run;

import io.sluice.core.Io;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.load.Uplink;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import java.time.Duration;
import org.apache.spark.TaskContext;

/** For executors that reach only a file system. They get no ClickHouse account. */
record StagedUplink(Mailbox mailbox) implements Uplink, Evaluator.Server {
    private static final long MAX_POLL_MILLIS = 200;

    @Override
    public Evaluator.Server server(int task) {
        return this;
    }

    /** The part's token stands in for the one that the {@link Relay} will get. */
    @Override
    public StagedPart upload(Shipment content, Http.BodyWriter body) {
        String token = Names.newToken();
        return new StagedPart(
                content,
                token,
                Io.call(() -> mailbox.put(token + Mailbox.REQUEST, new Mailbox.Header(content, "", "", ""), body)));
    }

    @Override
    public <T> T select(
            String sql, String structure, Http.BodyWriter rows, String format, ClickHouse.ResultReader<T> reader) {
        String token = Names.newToken();
        String reply = token + Mailbox.REPLY;
        return Io.call(() -> {
            mailbox.put(token + Mailbox.REQUEST, new Mailbox.Header(null, sql, structure, format), rows);
            for (long pause = 5;
                    !mailbox.files().exists(mailbox.path(reply));
                    pause = Math.min(MAX_POLL_MILLIS, pause + 5)) {
                TaskContext.get().killTaskIfInterrupted();
                Parallel.sleep(Duration.ofMillis(pause));
            }
            T result = mailbox.open(reply, (header, body) -> {
                if (!header.sql().isEmpty()) {
                    throw new HttpException(HttpException.BAD_REQUEST, header.sql());
                }
                return reader.read(body);
            });
            mailbox.files().delete(mailbox.path(reply), false);
            return result;
        });
    }
}
