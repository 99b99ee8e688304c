package io.sluice.core.move;

import io.sluice.core.Json;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Http;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.sql.TableName;
import io.sluice.core.topology.Node;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;

/** Calls one node's DataReceive about one rebalance. */
public record MoveClient(Node node, String run, int epoch, Credentials account) implements MoveSteps {
    /** Shuts out every earlier epoch, and returns the ids of the moves that are not finished here. */
    public List<String> join(List<TableName> tables) {
        return List.of(post("join", "", tables, String[].class));
    }

    /** Forgets the run's moves, which must all be finished. */
    public void end(List<TableName> tables) {
        post("end", "", tables, Boolean.class);
    }

    /** From the source's service. */
    public void upload(Move move, Http.BodyWriter piece) {
        HttpUrl.Builder address = address("piece", move.id()).addQueryParameter("content", Json.write(move));
        call(request(address, Http.streamed(piece)).header("Expect", "100-continue"), false, Boolean.class);
    }

    @Override
    public Offer offer(Move move) {
        return call(request(address("offer", move.id()), json(move)), false, Offer.class);
    }

    @Override
    public void send(String move, Send send) {
        call(request(address("send", move), json(send)), false, Boolean.class);
    }

    @Override
    public Check check(String move) {
        return post("check", move, true, Check.class);
    }

    @Override
    public Done detach(String move, Leave leave) {
        return post("detach", move, leave, Done.class);
    }

    @Override
    public Done attach(String move, Land land) {
        return post("attach", move, land, Done.class);
    }

    @Override
    public Done restore(String move, boolean force) {
        return post("restore", move, force, Done.class);
    }

    @Override
    public Optional<Status> status(String move, Doubt doubt) {
        return Arrays.stream(post("status", move, doubt, Status[].class)).findFirst();
    }

    @Override
    public void finish(String move) {
        post("finish", move, true, Boolean.class);
    }

    /** On a pooled connection, so that no handshake falls into the readers' gap. */
    private <T> T post(String step, String move, Object message, Class<T> reply) {
        return call(request(address(step, move), json(message)), true, reply);
    }

    private HttpUrl.Builder address(String step, String move) {
        return Http.url(node.receiveUrl())
                .newBuilder()
                .addPathSegments("v1/rebalances")
                .addPathSegment(run)
                .addPathSegment(step)
                .addQueryParameter("move", move)
                .addQueryParameter("epoch", Integer.toString(epoch))
                .addQueryParameter("node", node.identity());
    }

    private static RequestBody json(Object message) {
        return RequestBody.create(Json.write(message), Http.TEXT);
    }

    private Request.Builder request(HttpUrl.Builder address, RequestBody body) {
        return new Request.Builder()
                .url(address.build())
                .header("Authorization", account.header())
                .post(body);
    }

    private <T> T call(Request.Builder request, boolean brief, Class<T> reply) {
        return Http.callService(request.build(), "DataReceive at " + node.receiveUrl(), brief, reply);
    }
}
