package io.sluice.core.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.Parallel;
import io.sluice.core.nativeformat.NativeWriter;
import io.sluice.core.vector.Block;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import okhttp3.HttpUrl;
import okhttp3.MultipartBody;
import okhttp3.Request;
import okhttp3.RequestBody;

/** One node's HTTP interface, as one user. A value: it holds no connection, and can be sent to executors.
 *
 * @param pin empty, or the identity of the node that must run each statement, when the URL is a load balancer's
 */
public record ClickHouse(String url, Credentials account, Map<String, String> parameters, String pin)
        implements Server, Serializable {
    /** An expression that tells nodes apart. A table's UUID does not: ON CLUSTER gives every node the same. */
    public static final String IDENTITY = "concat(hostName(), ':', toString(tcpPort()))";

    private static final int ID_IN_USE = 216;
    private static final int ID_TRIES = 60;
    private static final Duration ID_LIMIT = Duration.ofMinutes(10);

    public interface ResultReader<T> {
        T read(InputStream in) throws IOException;
    }

    public ClickHouse(String url, Credentials account) {
        this(url, account, Map.of(), "");
    }

    public ClickHouse {
        Http.url(url);
    }

    /** The same account at another node. */
    public ClickHouse at(String otherUrl) {
        return new ClickHouse(otherUrl, account, parameters, "");
    }

    public ClickHouse pinnedTo(String identity) {
        return new ClickHouse(url, account, parameters, identity);
    }

    /** Who answers a new connection. */
    public String identity() {
        return execute("SELECT " + IDENTITY, ClickHouse::rows).get(0).text(0);
    }

    /** The first cell of each row of a {@link #query}. */
    public List<String> values(String sql) {
        return query(sql).stream().map(row -> row.text(0)).toList();
    }

    /** @param grant such as {@code INSERT ON db.t} */
    public void require(String grant) {
        if (!value("CHECK GRANT " + grant).equals("1")) {
            throw new HttpException(
                    HttpException.FORBIDDEN, "the user '" + account.user() + "' lacks the grant " + grant);
        }
    }

    /** Returns once no statement with this id runs. The engine refuses an id in use, which takes no grant to find out. */
    public void awaitEnd(String queryId) {
        new Retry(ID_LIMIT).run(() -> executeAs(queryId, "SELECT 1"));
    }

    /**
     * Runs a statement at most once, under an id that {@link #awaitEnd} can wait for. The engine frees an id a moment after
     * it has answered, so the next statement may find it still in use; that one has then not started.
     */
    public List<ResultRow> executeAs(String queryId, String sql) {
        for (int tries = 1; ; tries++) {
            try {
                return with("query_id", queryId)
                        .with("replace_running_query", 0)
                        .execute(sql, ClickHouse::rows);
            } catch (ClickHouseException e) {
                if (e.code() != ID_IN_USE || tries == ID_TRIES) {
                    throw e;
                }
                Parallel.sleep(Duration.ofMillis(tries));
            }
        }
    }

    /** Runs an INSERT whose data is Native blocks, at most once. */
    public void insert(String sql, Http.BodyWriter blocks) {
        with("query", sql + " FORMAT Native").post(Http.streamed(blocks), false, InputStream::readAllBytes);
    }

    /** Adds a setting, or another parameter of the HTTP interface, to every call. */
    public ClickHouse with(String name, Object value) {
        Map<String, String> more = new HashMap<>(parameters);
        more.put(name, value.toString());
        return new ClickHouse(url, account, more, pin);
    }

    /** Runs a statement that changes nothing and has a small result. */
    public List<ResultRow> query(String sql) {
        return read(sql, "TabSeparated", ClickHouse::rows);
    }

    /** The first cell of a {@link #query}. */
    public String value(String sql) {
        return query(sql).get(0).text(0);
    }

    /** Runs a statement that changes nothing, and streams its result. */
    public <T> T read(String sql, String format, ResultReader<T> reader) {
        return with("default_format", format).post(RequestBody.create(sql, Http.TEXT), true, reader);
    }

    /** As {@link #read}, for a statement that selects from the given block as the table {@code rows}. */
    public <T> T read(String sql, Block rows, String format, ResultReader<T> reader) {
        return read(sql, rows.structure(), out -> NativeWriter.write(rows, out), format, reader);
    }

    /** The same for Native blocks that have these columns. */
    public <T> T read(String sql, String structure, Http.BodyWriter rows, String format, ResultReader<T> reader) {
        RequestBody body = new MultipartBody.Builder()
                .setType(MultipartBody.FORM)
                .addFormDataPart("rows", "rows", Http.streamed(rows))
                .build();
        return with("query", sql)
                .with("default_format", format)
                .with("rows_format", "Native")
                .with("rows_structure", structure)
                .post(body, true, reader);
    }

    /** Runs any statement, at most once. */
    public void execute(String sql) {
        execute(sql, InputStream::readAllBytes);
    }

    public <T> T execute(String sql, ResultReader<T> reader) {
        return post(RequestBody.create(sql, Http.TEXT), false, reader);
    }

    public static List<ResultRow> rows(InputStream in) throws IOException {
        return new String(in.readAllBytes(), UTF_8)
                .lines()
                .map(ResultRow::fromTabSeparated)
                .toList();
    }

    private <T> T post(RequestBody body, boolean repeatable, ResultReader<T> reader) {
        if (!pin.isEmpty()) {
            return Pinning.call(pinnedTo(""), pin, session -> session.post(body, false, reader));
        }
        HttpUrl.Builder address = Http.url(url).newBuilder();
        parameters.forEach(address::addQueryParameter);
        Request request = new Request.Builder()
                .url(address.build())
                .header("Authorization", account.header())
                .header("Accept-Encoding", "identity") // or the server spends its CPU on gzip
                .post(body)
                .build();
        return Http.call(request, "ClickHouse at " + url, repeatable, response -> {
            if (!response.isSuccessful()) {
                throw ClickHouseException.find(Http.errorText(response), url, account)
                        .<HttpException>map(Function.identity())
                        .orElseGet(() -> new HttpException(
                                response.code(),
                                url + " answered HTTP " + response.code() + "; is it ClickHouse's HTTP port?"));
            }
            ResultStream in = new ResultStream(response.body().byteStream());
            try {
                return reader.read(in);
            } catch (IOException e) {
                Optional<ClickHouseException> reported = ClickHouseException.find(in.trailingError(), url, account);
                if (reported.isPresent()) {
                    throw reported.get();
                }
                throw e;
            }
        });
    }
}
