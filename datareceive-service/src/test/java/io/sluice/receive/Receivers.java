package io.sluice.receive;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Loader;
import io.sluice.core.protocol.Route;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.SandboxNode;
import io.sluice.service.HttpService;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A cluster with a DataReceive in this process beside each node, and a loader that feeds it from a query. */
final class Receivers implements AutoCloseable {
    final Cluster cluster;
    private final List<AutoCloseable> running = new ArrayList<>();

    Receivers(int shards) {
        this(new Cluster(shards));
    }

    Receivers(Cluster cluster) {
        this.cluster = cluster;
        start(SandboxNode::url, Limits.DEFAULT);
    }

    /** @param nodeUrl where each service finds its node */
    void start(Function<SandboxNode, String> nodeUrl, Limits limits) {
        stop();
        for (SandboxNode node : cluster.sandbox().nodes()) {
            DataReceive receiver =
                    new DataReceive(nodeUrl.apply(node), node.directory().resolve("ledger"), limits);
            running.addAll(List.of(new HttpService(node.receivePort(), receiver), receiver));
        }
    }

    void stop() {
        try {
            for (AutoCloseable service : running) {
                service.close();
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        running.clear();
    }

    Loader loader(TableName table) {
        return new Loader(cluster.entry(), table);
    }

    void load(TableName table, String rows) {
        load(table, rows, Route.PARTS, 1 << 30);
    }

    void load(TableName table, String rows, Route route, long bufferBytes) {
        assertThat(loader(table)
                        .route(route)
                        .buffer(bufferBytes)
                        .load(rows)
                        .outcome()
                        .load()
                        .route())
                .isEqualTo(route);
    }

    @Override
    public void close() {
        stop();
        cluster.close();
    }
}
