package io.sluice.core.load;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Http;
import io.sluice.core.client.PacedStream;
import io.sluice.core.commit.Access;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;

/** @param bytesPerSecond for each upload; 0 for no limit */
public record DirectUplink(Load load, Access access, long bytesPerSecond) implements Uplink {
    /** The same with its rate divided among uploads that run side by side. */
    public DirectUplink sharedBy(int uploads) {
        return new DirectUplink(
                load, access, bytesPerSecond == 0 ? 0 : Math.max(1, bytesPerSecond / Math.max(1, uploads)));
    }

    @Override
    public Evaluator.Server server(int task) {
        // All nodes compute alike, so behind a load balancer any will do.
        Evaluator.Server server = Evaluator.serverAt(new ClickHouse(
                load.nodes().get(task % load.nodes().size()).node().httpUrl(), access.account()));
        return new Evaluator.Server() {
            @Override
            public <T> T select(
                    String sql,
                    String structure,
                    Http.BodyWriter rows,
                    String format,
                    ClickHouse.ResultReader<T> reader) {
                return access.retry().call(() -> server.select(sql, structure, rows, format, reader));
            }
        };
    }

    @Override
    public StagedPart upload(Shipment content, Http.BodyWriter body) {
        Http.BodyWriter paced = bytesPerSecond == 0 ? body : out -> body.write(new PacedStream(out, bytesPerSecond));
        return access.retry()
                .call(() -> access.participant(load, content.node()).upload(content, paced));
    }
}
