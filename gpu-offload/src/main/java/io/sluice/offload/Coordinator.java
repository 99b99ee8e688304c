package io.sluice.offload;

import io.sluice.analysis.FunnelQuery;
import io.sluice.bridge.BridgeRequest;
import io.sluice.bridge.Dataset;
import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Http;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Node;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Sends a request to every shard of a dataset. A shard that fails fails the whole: no answer is ever partial. */
final class Coordinator {
    private final ClickHouse reader;
    private final LocalShard local;
    private final String secret;
    private final Map<TableName, ClusterLayout> layouts = new ConcurrentHashMap<>();

    Coordinator(ClickHouse reader, LocalShard local, String secret) {
        this.reader = reader;
        this.local = local;
        this.secret = secret;
    }

    List<ShardRequest.Answer> ask(BridgeRequest request, @Nullable FunnelQuery funnel) {
        Dataset dataset = request.dataset();
        if (request.operation() == BridgeRequest.Operation.RELEASE) {
            return release(request);
        }
        ClusterLayout known = layouts.get(dataset.table());
        if (known != null && known.dataset().equals(dataset)) {
            // The layout is checked while the shards work, since it seldom changes.
            CompletableFuture<Boolean> current = Parallel.start(() -> known.isCurrent(reader));
            try {
                List<ShardRequest.Answer> answers = ask(known, request, funnel);
                if (Parallel.await(current)) {
                    return answers;
                }
            } catch (SluiceException e) {
                // A node's address may have changed too, so the next query discovers afresh.
                layouts.remove(dataset.table());
                if (Parallel.await(current)) {
                    throw e;
                }
            }
        }
        ClusterLayout layout = ClusterLayout.discover(reader, dataset);
        layouts.put(dataset.table(), layout);
        return ask(layout, request, funnel);
    }

    private List<ShardRequest.Answer> release(BridgeRequest request) {
        TableName table = request.dataset().table();
        local.release(table);
        ClusterLayout known = layouts.remove(table);
        if (known == null && TableDefinition.find(reader, table).isEmpty()) {
            return List.of();
        }
        return ask(known != null ? known : ClusterLayout.discover(reader, request.dataset()), request, null);
    }

    private List<ShardRequest.Answer> ask(ClusterLayout layout, BridgeRequest request, @Nullable FunnelQuery funnel) {
        return Parallel.map(layout.shards(), shard -> {
            Node node = shard.node();
            ShardRequest share =
                    new ShardRequest(request.operation(), node.identity(), shard.source(), funnel, request.timeZone());
            return node.identity().equals(layout.ownNode()) ? local.answer(share) : call(node, share);
        });
    }

    private ShardRequest.Answer call(Node node, ShardRequest share) {
        Request request = new Request.Builder()
                .url(node.offloadUrl() + "/" + String.join("/", ShardRequest.PATH))
                .header(BridgeRequest.SECRET_HEADER, secret)
                .post(RequestBody.create(Json.write(share), Http.TEXT))
                .build();
        return Http.callService(request, "the sidecar at " + node.offloadUrl(), true, ShardRequest.Answer.class);
    }
}
