package io.sluice.core.commit;

import io.sluice.core.Json;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Http;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.LoadStatus;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.Participant;
import io.sluice.core.protocol.Share;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import java.util.Arrays;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Calls one DataReceive about one run. */
record ReceiveClient(Load load, int position, Credentials account) implements Participant {
    @Override
    public void begin() {
        send("PUT", address().addQueryParameter("node", Integer.toString(position)), load, LoadStatus.class);
    }

    @Override
    public StagedPart upload(Shipment content, Http.BodyWriter body) {
        HttpUrl.Builder address = address("parts", Names.newToken()).addQueryParameter("content", Json.write(content));
        // A busy service then refuses before the part is sent.
        return call(request("PUT", address, Http.streamed(body)).header("Expect", "100-continue"), StagedPart.class);
    }

    @Override
    public void prepare(Share share) {
        send("POST", address("prepare"), share, LoadStatus.class);
    }

    @Override
    public Decision decide(Decision proposal) {
        return send("POST", address("decide"), proposal, Decision.class);
    }

    @Override
    public void finish(Decision decision, Doubt doubt) {
        send("POST", address("finish").addQueryParameter("doubt", Json.write(doubt)), decision, LoadStatus.class);
    }

    @Override
    public LoadStatus status() {
        return call(request("GET", address(), null), LoadStatus.class);
    }

    private String url() {
        return load.nodes().get(position).node().receiveUrl();
    }

    private HttpUrl.Builder address(String... segments) {
        HttpUrl.Builder address =
                Http.url(url()).newBuilder().addPathSegments("v1/runs").addPathSegment(load.run());
        Arrays.stream(segments).forEach(address::addPathSegment);
        return address;
    }

    private <T> T send(String method, HttpUrl.Builder address, Object message, Class<T> reply) {
        return call(request(method, address, RequestBody.create(Json.write(message), Http.TEXT)), reply);
    }

    private Request.Builder request(String method, HttpUrl.Builder address, @Nullable RequestBody body) {
        return new Request.Builder()
                .url(address.build())
                .header("Authorization", account.header())
                .method(method, body);
    }

    private <T> T call(Request.Builder request, Class<T> reply) {
        return Http.callService(request.build(), "DataReceive at " + url(), false, reply);
    }
}
