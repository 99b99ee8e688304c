package io.sluice.core.commit;

import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import io.sluice.core.part.PartSink;
import io.sluice.core.sql.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Calls one DataReceive. A call that fails for a passing reason is tried again for a few seconds. */
public record ReceiveClient(String url, Credentials account) {
    private static final List<Duration> RETRY_DELAYS =
            List.of(Duration.ofMillis(100), Duration.ofMillis(500), Duration.ofSeconds(2));

    /** Produces a part's files. It is asked again if an upload fails. */
    public interface PartSource {
        void writeTo(PartSink sink) throws IOException;
    }

    public LoadStatus begin(Load load, int node) {
        return send("PUT", loads(load.id()).addQueryParameter("node", Integer.toString(node)), load, LoadStatus.class);
    }

    /** Each attempt has a name of its own. One whose reply was lost is in no decision, and is deleted at the end. */
    public StagedPart upload(String loadId, String partitionId, long rows, PartSource source) {
        return retrying(() -> call(
                "PUT",
                loads(loadId, "parts", Names.newToken())
                        .addQueryParameter("partition", partitionId)
                        .addQueryParameter("rows", Long.toString(rows)),
                Http.streamed(out -> PartStream.write(out, source)),
                StagedPart.class));
    }

    /** Has the node promise that it can carry out this commit. It takes no more uploads afterwards. */
    public LoadStatus prepare(String loadId, Decision commit) {
        return send("POST", loads(loadId, "prepare"), commit, LoadStatus.class);
    }

    /** Records the decision unless there is one, and returns the one that stands. */
    public Decision decide(String loadId, Decision proposal) {
        return send("POST", loads(loadId, "decide"), proposal, Decision.class);
    }

    public LoadStatus finish(String loadId, Decision decision) {
        return send("POST", loads(loadId, "finish"), decision, LoadStatus.class);
    }

    public LoadStatus status(String loadId) {
        return retrying(() -> call("GET", loads(loadId), null, LoadStatus.class));
    }

    public List<LoadStatus> list(TableName table) {
        HttpUrl.Builder address =
                loads().addQueryParameter("database", table.database()).addQueryParameter("table", table.table());
        return List.of(retrying(() -> call("GET", address, null, LoadStatus[].class)));
    }

    private HttpUrl.Builder loads(String... segments) {
        HttpUrl.Builder address = Http.url(url).newBuilder().addPathSegments("v1/loads");
        Arrays.stream(segments).forEach(address::addPathSegment);
        return address;
    }

    private <T> T send(String method, HttpUrl.Builder address, Object message, Class<T> reply) {
        return retrying(() -> call(method, address, RequestBody.create(Json.write(message), Http.TEXT), reply));
    }

    private <T> T call(String method, HttpUrl.Builder address, @Nullable RequestBody body, Class<T> reply) {
        Request request = new Request.Builder()
                .url(address.build())
                .header("Authorization", account.header())
                .method(method, body)
                .build();
        return Http.callService(request, "DataReceive at " + url, false, reply);
    }

    private static <T> T retrying(Supplier<T> call) {
        for (Duration delay : RETRY_DELAYS) {
            try {
                return call.get();
            } catch (HttpException e) {
                if (!e.isTransient()) {
                    throw e;
                }
                Parallel.sleep(delay);
            }
        }
        return call.get();
    }
}
