package io.sluice.receive;

import io.sluice.core.commit.Names;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.load.LoadPlan;
import io.sluice.core.load.TaskLoader;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.SandboxNode;
import io.sluice.service.HttpService;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A cluster with a DataReceive in this process beside each node, and a loader that feeds it from a query. */
final class Receivers implements AutoCloseable {
    final Cluster cluster;
    private final List<DataReceive> receivers = new ArrayList<>();
    private final List<HttpService> services = new ArrayList<>();

    Receivers(int shards) {
        cluster = new Cluster(shards);
        start();
    }

    LoadPlan begin(TableName table) {
        LoadPlan plan = LoadPlan.create(cluster.entry(), table, Names.newToken());
        plan.committer().begin();
        return plan;
    }

    /** One task's attempt. */
    List<StagedPart> upload(LoadPlan plan, String rows, long bufferBytes) {
        TaskLoader task = new TaskLoader(plan, 0, bufferBytes);
        return cluster.entry().read(rows, "Native", in -> {
            NativeReader reader = new NativeReader(in, task.block());
            for (int before = 0; reader.next(); before = task.block().rows()) {
                task.rowsAdded(task.block().rows() - before);
            }
            return task.finish();
        });
    }

    void load(TableName table, String rows) {
        LoadPlan plan = begin(table);
        plan.committer().commit(upload(plan, rows, 1L << 30));
    }

    void start() {
        for (SandboxNode node : cluster.sandbox().nodes()) {
            receivers.add(new DataReceive(node.url(), node.directory().resolve("ledger")));
            services.add(new HttpService("127.0.0.1", node.receivePort(), receivers.get(receivers.size() - 1)));
        }
    }

    void stop() throws IOException {
        services.forEach(HttpService::close);
        for (DataReceive receiver : receivers) {
            receiver.close();
        }
        services.clear();
        receivers.clear();
    }

    @Override
    public void close() throws IOException {
        stop();
        cluster.close();
    }
}
