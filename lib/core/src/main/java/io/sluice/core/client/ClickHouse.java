package io.sluice.core.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sluice.core.nativeformat.NativeWriter;
import io.sluice.core.type.Column;
import io.sluice.core.vector.Block;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import okhttp3.HttpUrl;
import okhttp3.MultipartBody;
import okhttp3.Request;
import okhttp3.RequestBody;

/** One node's HTTP interface, as one user. A value: it holds no connection, and can be sent to executors. */
public record ClickHouse(String url, Credentials account, Map<String, String> parameters) implements Serializable {
    public interface ResultReader<T> {
        T read(InputStream in) throws IOException;
    }

    public ClickHouse(String url, Credentials account) {
        this(url, account, Map.of());
    }

    public ClickHouse {
        Http.url(url);
    }

    /** The same account at another node. */
    public ClickHouse at(String otherUrl) {
        return new ClickHouse(otherUrl, account, parameters);
    }

    /** Adds a setting, or another parameter of the HTTP interface, to every call. */
    public ClickHouse with(String name, Object value) {
        Map<String, String> more = new HashMap<>(parameters);
        more.put(name, value.toString());
        return new ClickHouse(url, account, more);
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
        RequestBody body = new MultipartBody.Builder()
                .setType(MultipartBody.FORM)
                .addFormDataPart("rows", "rows", Http.streamed(out -> NativeWriter.write(rows, out)))
                .build();
        return with("query", sql)
                .with("default_format", format)
                .with("rows_format", "Native")
                .with("rows_structure", rows.columns().stream().map(Column::sql).collect(joining(", ")))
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
