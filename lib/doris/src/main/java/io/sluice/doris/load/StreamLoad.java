package io.sluice.doris.load;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import io.sluice.core.commit.Access;
import io.sluice.core.sql.TableName;
import io.sluice.doris.Doris;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;

/** Stream Load's HTTP calls for one table. Each asks the frontend for a backend, and then goes there. */
final class StreamLoad {
    /** What a commit found. */
    enum State {
        COMMITTED,
        VISIBLE,
        ABORTED,
        FORGOTTEN
    }

    private static final RequestBody EMPTY = RequestBody.create(new byte[0], Http.BINARY);
    private static final String LABEL_TAKEN = "Label Already Exists";
    private static final Pattern HOLDER = Pattern.compile("relate to txn \\[(\\d+)]");
    private static final int SHOWN_CHARS = 600;
    private static final Pattern PASSING = Pattern.compile(
            "(?i)time(d )?out|rpc|not (alive|master)|no (available |alive )?backend|too many (versions|running)|running txns|-235|mem_|try lock|sender is gone");

    private final Doris doris;
    private final TableName table;
    private final Duration silence;
    private final Backends backends;

    StreamLoad(Doris doris, TableName table, Access access) {
        this.doris = doris;
        this.table = table;
        this.silence = access.patience();
        this.backends = new Backends(doris, access);
    }

    void checkFrontend() {
        backends.refresh();
    }

    /** Sends rows, and returns the number of a transaction that holds them all and waits for its commit. */
    long precommit(String label, Map<String, String> headers, Http.BodyWriter body, LongSupplier rows) {
        JsonNode reply = load(label, headers, Http.streamed(body));
        String status = reply.path("Status").asText();
        if (!status.equals("Success")) {
            throw refusal(reply);
        }
        if (!reply.path("Label").asText().equals(label)
                || !reply.path("TwoPhaseCommit").asBoolean()) {
            throw new SluiceException(
                    "Doris did not keep the label or the two-phase commit, so it may have loaded these rows for good; does a proxy drop headers?");
        }
        if (reply.path("NumberLoadedRows").asLong() != rows.getAsLong()) {
            throw new SluiceException(
                    "Doris took " + reply.path("NumberLoadedRows") + " of " + rows.getAsLong() + " rows");
        }
        return reply.path("TxnId").asLong();
    }

    /** Asks by a load of nothing under the same label, which takes no further privilege and works at any frontend. */
    boolean isWaiting(Upload upload, Map<String, String> headers) {
        JsonNode reply = load(upload.label(), headers, EMPTY);
        String status = reply.path("Status").asText();
        if (status.equals(LABEL_TAKEN)) {
            // Another number is that of an earlier question, whose reply was lost.
            Matcher holder = HOLDER.matcher(reply.path("Message").asText());
            return !holder.find() || Long.parseLong(holder.group(1)) == upload.transaction();
        }
        if (!status.equals("Success")) {
            throw refusal(reply);
        }
        abort(upload.label());
        return false;
    }

    /** Safe to repeat. */
    State commit(long transaction) {
        JsonNode reply = put(
                url("_stream_load_2pc"),
                Map.of("txn_operation", "commit", "txn_id", Long.toString(transaction)),
                EMPTY);
        String message = reply.path("msg").asText().toLowerCase(Locale.ROOT);
        if (message.contains("already aborted")) {
            return State.ABORTED;
        }
        if (reply.path("status").asText().equalsIgnoreCase("success") || message.contains("already committed")) {
            return State.COMMITTED;
        }
        if (message.contains("already visible")) {
            return State.VISIBLE;
        }
        if (message.contains("transaction [" + transaction + "] not found")) {
            return State.FORGOTTEN;
        }
        throw refusal(reply);
    }

    /** What this fails to abort, Doris aborts when its time is up. Returns whether Doris answered. */
    boolean abort(String label) {
        try {
            return put(url("_stream_load_2pc"), Map.of("txn_operation", "abort", "label", label), EMPTY)
                    .isObject();
        } catch (SluiceException e) {
            return false;
        }
    }

    private JsonNode load(String label, Map<String, String> headers, RequestBody body) {
        Map<String, String> all = new HashMap<>(headers);
        all.putAll(Map.of(
                "label",
                label,
                "two_phase_commit",
                "true",
                "strict_mode",
                "true",
                "max_filter_ratio",
                "0",
                "group_commit",
                "off_mode"));
        return put(url(table.table(), "_stream_load"), all, body);
    }

    private HttpUrl url(String... last) {
        HttpUrl.Builder url = doris.http().newBuilder().addPathSegment("api").addPathSegment(table.database());
        Stream.of(last).forEach(url::addPathSegment);
        return url.build();
    }

    private JsonNode put(HttpUrl url, Map<String, String> given, RequestBody body) {
        Headers.Builder headers =
                new Headers.Builder().add("Authorization", doris.account().header());
        given.forEach(headers::addUnsafeNonAscii);
        Request request = new Request.Builder()
                .url(url)
                .headers(headers.add("Expect", "100-continue").build())
                .put(EMPTY)
                .build();
        HttpUrl backend = backends.admit(Http.callOnce(request, "Doris at " + doris.http(), silence, response -> {
            if (response.isRedirect()) {
                return Objects.toString(response.header("Location"), "");
            }
            throw refusal(backends.json(response));
        }));
        return Http.callOnce(
                request.newBuilder().url(backend).put(body).build(),
                "Doris's backend " + backend.host(),
                silence,
                backends::json);
    }

    private HttpException refusal(JsonNode reply) {
        String message = Stream.of("Message", "msg", "data")
                .map(name -> reply.path(name).asText().lines().findFirst().orElse(""))
                .filter(text -> !text.isEmpty())
                .collect(joining(": "));
        if (reply.hasNonNull("ErrorURL")) {
            return new HttpException(
                    HttpException.BAD_REQUEST,
                    "Doris rejected a row: "
                            + firstRejection(reply.get("ErrorURL").asText()) + " (" + message + ")");
        }
        boolean passing = reply.path("Status").asText().equals(LABEL_TAKEN)
                || PASSING.matcher(message).find();
        return new HttpException(passing ? HttpException.BUSY : HttpException.BAD_REQUEST, "Doris: " + message);
    }

    private String firstRejection(String url) {
        try {
            Request request = new Request.Builder()
                    .url(backends.admit(url))
                    .header("Authorization", doris.account().header())
                    .build();
            String line = Http.callOnce(
                            request,
                            "the error log",
                            silence,
                            response -> response.isSuccessful() ? Http.errorText(response) : "")
                    .lines()
                    .findFirst()
                    .orElse("see " + url);
            return line.substring(0, Math.min(SHOWN_CHARS, line.length()));
        } catch (SluiceException e) {
            return "see " + url;
        }
    }
}
