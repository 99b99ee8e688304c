package io.sluice.offload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.FunnelQuery;
import io.sluice.bridge.BridgeRequest;
import io.sluice.bridge.CallCheck;
import io.sluice.bridge.FunnelRow;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.HttpException;
import io.sluice.service.Call;
import io.sluice.service.HttpService;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** The HTTP interface. It answers only callers that hold its secret: its own node's views, and other sidecars. */
public final class Sidecar implements HttpService.Endpoint {
    private final byte[] secret;
    private final LocalShard shard;
    private final Coordinator coordinator;

    /**
     * @param reader reads the datasets' tables
     * @param evaluator an account with no grants, which evaluates callers' conditions
     */
    public Sidecar(ClickHouse reader, Credentials evaluator, String secret) {
        if (secret.length() < 16) {
            throw new SluiceException("the sidecar's secret must have at least 16 characters");
        }
        this.secret = secret.getBytes(UTF_8);
        this.shard = new LocalShard(reader, new ClickHouse(reader.url(), evaluator));
        this.coordinator = new Coordinator(reader, shard, secret);
    }

    @Override
    public String handle(Call call) throws IOException {
        if (!MessageDigest.isEqual(
                secret,
                Objects.requireNonNullElse(call.header(BridgeRequest.SECRET_HEADER), "")
                        .getBytes(UTF_8))) {
            throw new HttpException(HttpException.FORBIDDEN, "the caller does not have this sidecar's secret");
        }
        if (call.method().equals("POST") && call.path().equals(ShardRequest.PATH)) {
            return Json.write(shard.answer(call.message(ShardRequest.class)));
        }
        String request = call.header(BridgeRequest.HEADER);
        if (request == null) {
            throw call.unknown();
        }
        return answer(BridgeRequest.decode(request)).stream()
                .map(row -> Json.write(row) + "\n")
                .collect(joining());
    }

    private List<?> answer(BridgeRequest request) {
        if (request.operation() != BridgeRequest.Operation.FUNNEL) {
            return coordinator.ask(request, null).stream()
                    .map(ShardRequest.Answer::status)
                    .toList();
        }
        CallCheck.check(request.callingQuery(), request.dataset().funnelView(), FunnelQuery.ARGUMENTS);
        FunnelQuery query;
        try {
            query = FunnelQuery.of(request.arguments());
        } catch (IllegalArgumentException e) {
            throw new SluiceException(String.valueOf(e.getMessage()), e);
        }
        long[] users = coordinator.ask(request, query).stream()
                .map(ShardRequest.Answer::funnel)
                .reduce((a, b) ->
                        IntStream.range(0, a.length).mapToLong(i -> a[i] + b[i]).toArray())
                .orElseThrow();
        return IntStream.range(0, users.length)
                .mapToObj(step -> new FunnelRow("", step + 1, users[step]))
                .toList();
    }
}
