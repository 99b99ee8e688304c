package io.sluice.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.query.Argument;
import io.sluice.analysis.query.Arguments;
import io.sluice.analysis.query.Field;
import io.sluice.analysis.query.View;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.protocol.Inspection;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Tokens;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the engine asks of its sidecar: a GET through the named collection {@value #COLLECTION}, which holds the address
 * and the secret. The request is base64url JSON in a header, which keeps it out of the URL that errors quote. The
 * answer is RowBinary.
 *
 * @param view only for {@link Operation#ANALYSE}
 * @param names the view's parameters, when it was made
 * @param values for each a text, a list of texts, or null
 * @param caller the time zone in effect, and the id of the calling statement
 */
public record BridgeRequest(
        Operation operation,
        ViewSet views,
        @Nullable View view,
        List<String> names,
        List<@Nullable Object> values,
        List<String> caller) {
    public static final String SECRET_HEADER = "X-Sluice-Secret";
    public static final String HEADER = "X-Sluice-Request";

    /** In place of a request, for a sidecar's {@link Inspection}. */
    public static final String INSPECTION = "inspection";

    public static final String COLLECTION = "sluice_offload";
    /** A query may have to wait for a large table to be loaded. */
    private static final Duration ANSWER_LIMIT = Duration.ofHours(1);

    public enum Operation {
        ANALYSE,
        /** Reports what every node holds, and loads nothing. */
        STATUS,
        /** Reports what every node would hold. */
        ESTIMATE,
        /** Brings every node up to date, and reports it. */
        LOAD,
        /** Frees the memory on every node. */
        RELEASE
    }

    public static BridgeRequest decode(String header) {
        return Json.read(new String(Base64.getUrlDecoder().decode(header), UTF_8), BridgeRequest.class);
    }

    public String timeZone() {
        return caller.get(0);
    }

    public String queryId() {
        return caller.get(1);
    }

    public Arguments arguments() {
        Map<String, List<String>> given = given();
        given.put("time_zone", List.of(timeZone()));
        return Arguments.of(requireNonNull(view).arguments(), given);
    }

    /** Checks the call in the caller's own text. The view could send that, but the engine would look it up twice. */
    public void checkCall(ClickHouse node) {
        View called = requireNonNull(view);
        for (String text :
                node.values("SELECT query FROM system.processes WHERE query_id = " + Sql.literal(queryId()))) {
            CallCheck.check(text, views.name(called), called.arguments(), given());
        }
    }

    private Map<String, List<String>> given() {
        Map<String, List<String>> given = new HashMap<>();
        for (Argument argument : requireNonNull(view).arguments()) {
            Object value = names.contains(argument.name()) ? values.get(names.indexOf(argument.name())) : null;
            if (value instanceof List<?> list) {
                given.put(argument.name(), list.stream().map(String::valueOf).toList());
            } else if (value instanceof String text) {
                given.put(
                        argument.name(),
                        argument.kind() == Argument.Kind.EXPRESSIONS ? expressions(argument, text) : List.of(text));
            }
        }
        return given;
    }

    static String viewSql(ViewSet views, View view) {
        String zone = "ifNull({time_zone:Nullable(String)}, %s)"
                .formatted(views.zone().isEmpty() ? "timezone()" : Sql.literal(views.zone()));
        String values = view.arguments().stream()
                .map(argument -> "{%s:%s}"
                        .formatted(
                                argument.name(),
                                argument.kind() == Argument.Kind.ARRAY ? "Array(String)" : "Nullable(String)"))
                .collect(joining(", ", "toJSONString(tuple(", "))"));
        String caller = "toJSONString([%s, (SELECT queryID())])".formatted(zone);
        String times = view.fields().stream()
                .filter(field -> field.type() == Field.Type.TIME || field.type() == Field.Type.OPTIONAL_TIME)
                .map(field -> " REPLACE (toTimeZone(%s, %s) AS %1$s)".formatted(field.name(), zone))
                .collect(joining());
        Map<String, Object> fixed = Map.of(
                "operation",
                Operation.ANALYSE,
                "views",
                views,
                "view",
                view,
                "names",
                view.arguments().stream().map(Argument::name).toList());
        return sql(
                fixed,
                "',\"values\":', %s, ',\"caller\":', %s".formatted(values, caller),
                ResultWriter.structure(view, views.userType()),
                times);
    }

    /** A statement for any other operation. */
    static String commandSql(Operation operation, ViewSet views) {
        return sql(
                Map.of(
                        "operation",
                        operation,
                        "views",
                        views,
                        "names",
                        List.of(),
                        "values",
                        List.of(),
                        "caller",
                        List.of("", "")),
                "''",
                "status String",
                "");
    }

    /** Asks the node's sidecar by the way that the views take. */
    public static Inspection inspect(ClickHouse node) {
        String sql =
                "SELECT * FROM url(%s, format = 'LineAsString', structure = 'line String', headers('%s' = '%s')) SETTINGS http_max_tries = 1, http_make_head_request = 0"
                        .formatted(COLLECTION, HEADER, INSPECTION);
        return Json.read(node.value(sql), Inspection.class);
    }

    /** The inner settings let a readonly = 1 user through, and keep the engine from retrying or asking HEAD first. */
    private static String sql(Map<String, Object> fixed, String more, String structure, String replace) {
        String json = Json.write(new TreeMap<>(fixed));
        return """
                SELECT *%s FROM (
                    SELECT * FROM url(%s, format = 'RowBinary', structure = %s, headers('%s' = base64URLEncode(concat(%s, %s, '}'))))
                    SETTINGS readonly = 2, http_max_tries = 1, http_make_head_request = 0, http_receive_timeout = %d)""".formatted(
                        replace,
                        COLLECTION,
                        Sql.literal(structure),
                        HEADER,
                        Sql.literal(json.substring(0, json.length() - 1)),
                        more,
                        ANSWER_LIMIT.toSeconds());
    }

    private static List<String> expressions(Argument argument, String text) {
        if (text.stripLeading().startsWith("['")) {
            throw new SluiceException(
                    "the argument " + argument.name() + " is one text with commas, as in $$a, b$$, and not an array");
        }
        return Tokens.of(text).split(",").stream().map(Tokens::toString).toList();
    }
}
