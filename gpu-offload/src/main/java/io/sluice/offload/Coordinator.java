package io.sluice.offload;

import io.sluice.analysis.query.Arguments;
import io.sluice.bridge.BridgeRequest;
import io.sluice.bridge.Dataset;
import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Node;
import io.sluice.offload.store.Failover;
import io.sluice.offload.store.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.slf4j.LoggerFactory;

/** Sends a request to every shard of a dataset. A shard that fails fails the whole: no answer is ever partial. */
final class Coordinator {
    private static final Duration KILL_POLL = Duration.ofMillis(300);

    private final ClickHouse reader;
    private final LocalShard local;
    private final String secret;
    private final Map<TableName, ClusterLayout> layouts = new ConcurrentHashMap<>();
    private final CutOvers cutOvers = new CutOvers();
    private final Semaphore places = new Semaphore(Admission.MAX_WAITING);

    Coordinator(ClickHouse reader, LocalShard local, String secret) {
        this.reader = reader;
        this.local = local;
        this.secret = secret;
    }

    /** An answer from each shard for an analysis, and else from each replica. */
    List<ShardRequest.Answer> ask(BridgeRequest request, Arguments arguments) {
        Admission.enter(places);
        try {
            return switch (request.operation()) {
                case RELEASE -> release(request, arguments);
                case ANALYSE -> cutOvers.avoid(request.views().dataset().table(), () -> askCurrent(request, arguments));
                default -> askCurrent(request, arguments);
            };
        } finally {
            places.release();
        }
    }

    void forget(TableName table) {
        layouts.remove(table);
    }

    private List<ShardRequest.Answer> askCurrent(BridgeRequest request, Arguments arguments) {
        Dataset dataset = request.views().dataset();
        ClusterLayout known = layouts.get(dataset.table());
        if (known != null
                && known.dataset().equals(dataset)
                && request.operation() == BridgeRequest.Operation.ANALYSE
                && (!known.gathers() || known.isCurrent(reader))) {
            // The layout is checked while the shards work, since it seldom changes. But to gather in vain would undo
            // their loads.
            CompletableFuture<Boolean> current = Parallel.start(() -> known.gathers() || known.isCurrent(reader));
            try {
                List<ShardRequest.Answer> answers = ask(known, request, arguments);
                if (Parallel.await(current)) {
                    return answers;
                }
            } catch (SluiceException e) {
                // An address may have changed, or another replica may be up by now.
                boolean unreachable =
                        e instanceof HttpException refusal && refusal.status() == HttpException.UNAVAILABLE;
                if (Parallel.await(current) && !unreachable) {
                    throw e;
                }
            }
        }
        forget(dataset.table());
        ClusterLayout layout = ClusterLayout.discover(reader, dataset);
        layouts.put(dataset.table(), layout);
        return ask(layout, request, arguments);
    }

    private List<ShardRequest.Answer> release(BridgeRequest request, Arguments arguments) {
        Dataset dataset = request.views().dataset();
        local.release(dataset.table());
        ClusterLayout known = layouts.remove(dataset.table());
        ClusterLayout layout = TableDefinition.find(reader, dataset.table()).isPresent()
                ? ClusterLayout.discover(reader, dataset)
                : known;
        return layout == null ? List.of() : ask(layout, request, arguments);
    }

    private List<ShardRequest.Answer> ask(ClusterLayout layout, BridgeRequest request, Arguments arguments) {
        String id = UUID.randomUUID().toString();
        List<Supplier<ShardRequest.Answer>> calls = new ArrayList<>();
        for (int shard = 0; shard < layout.shards().size(); shard++) {
            Source source = layout.source(shard);
            List<Node> replicas = layout.shards().get(shard);
            Function<Node, ShardRequest.Answer> call = node -> {
                ShardRequest share = new ShardRequest(
                        id, request.operation(), node.identity(), source, request.views(), request.view(), arguments);
                return node.identity().equals(layout.ownNode())
                        ? local.answer(share)
                        : post(
                                node,
                                ShardRequest.PATH,
                                share,
                                ShardRequest.Answer.class,
                                request.operation() == BridgeRequest.Operation.ANALYSE);
            };
            if (request.operation() == BridgeRequest.Operation.ANALYSE) {
                calls.add(() -> Failover.ask(replicas, layout.ownNode(), call));
            } else {
                replicas.forEach(node -> calls.add(() -> call.apply(node)));
            }
        }
        AtomicBoolean done = new AtomicBoolean();
        watch(request.queryId(), done, () -> cancel(layout, id));
        List<ShardRequest.Answer> answers;
        try {
            answers = Parallel.map(calls, Supplier::get);
        } finally {
            done.set(true);
        }
        if (answers.stream().noneMatch(ShardRequest.Answer::scattered)) {
            return answers;
        }
        layouts.put(layout.dataset().table(), layout.gathering());
        return ask(layout.gathering(), request, arguments);
    }

    /** A killed query keeps its connection open, so only the engine's list of queries shows it. */
    private void watch(String queryId, AtomicBoolean done, Runnable cancel) {
        CompletableFuture.delayedExecutor(KILL_POLL.toMillis(), TimeUnit.MILLISECONDS, Parallel.THREADS)
                .execute(() -> {
                    if (done.get() || queryId.isEmpty()) {
                        return;
                    }
                    try {
                        if (reader.value("SELECT max(is_cancelled) FROM system.processes WHERE query_id = "
                                        + Sql.literal(queryId))
                                .equals("1")) {
                            cancel.run();
                        }
                        watch(queryId, done, cancel);
                    } catch (SluiceException e) {
                        LoggerFactory.getLogger(Coordinator.class)
                                .warn("cannot follow the query {} to cancel its work: {}", queryId, e.getMessage());
                    }
                });
    }

    private void cancel(ClusterLayout layout, String id) {
        local.cancel(id);
        Parallel.forEach(
                layout.topology().nodes().stream()
                        .filter(node -> !node.identity().equals(layout.ownNode()))
                        .toList(),
                node -> post(node, ShardRequest.CANCEL_PATH, id, String.class, true));
    }

    /** @param brief whether to use a pooled connection, which waits ten minutes at most; a load may take longer */
    private <T> T post(Node node, List<String> path, Object message, Class<T> reply, boolean brief) {
        Request request = new Request.Builder()
                .url(node.offloadUrl() + "/" + String.join("/", path))
                .header(BridgeRequest.SECRET_HEADER, secret)
                .post(RequestBody.create(Json.write(message), Http.TEXT))
                .build();
        return Http.callService(request, "the sidecar at " + node.offloadUrl(), brief, reply);
    }
}
