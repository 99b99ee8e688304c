package io.sluice.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.Argument;
import io.sluice.core.Json;
import io.sluice.core.sql.Sql;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * What the engine asks of its sidecar: a GET through the named collection {@value #COLLECTION}, which holds the address
 * and the secret. The request is base64url JSON in a header, which keeps it out of the URL that errors quote. The
 * answer is JSON Lines.
 *
 * @param arguments each argument's values: none if it was left out
 * @param timeZone the caller's session_timezone
 * @param callingQuery the text of the caller's statement
 */
public record BridgeRequest(
        Operation operation,
        Dataset dataset,
        Map<String, List<String>> arguments,
        String timeZone,
        String callingQuery) {
    public static final String SECRET_HEADER = "X-Sluice-Secret";
    public static final String HEADER = "X-Sluice-Request";

    private static final String COLLECTION = "sluice_offload";
    /** A query may have to wait for a large table to be loaded. */
    private static final Duration ANSWER_LIMIT = Duration.ofHours(1);

    public enum Operation {
        FUNNEL,
        /** Brings every shard up to date, and reports it. */
        STATUS,
        /** Frees the memory on every shard. */
        RELEASE
    }

    public static BridgeRequest decode(String header) {
        return Json.read(new String(Base64.getUrlDecoder().decode(header), UTF_8), BridgeRequest.class);
    }

    /** The body of a view that takes these arguments. */
    static String viewSql(Operation operation, Dataset dataset, List<Argument> arguments, String structure) {
        String values = arguments.stream()
                .map(argument -> Sql.literal(argument.name()) + ", "
                        + (argument.list()
                                        ? "{%s:Array(String)}"
                                        : "arrayFilter(given -> given IS NOT NULL, [{%s:Nullable(String)}])")
                                .formatted(argument.name()))
                .collect(joining(", ", "toJSONString(map(", "))"));
        String caller =
                "toJSONString(assumeNotNull((SELECT any(query) FROM system.processes WHERE query_id = queryID())))";
        return sql(operation, dataset, values, caller, structure);
    }

    /** A statement for an operation without arguments. */
    static String commandSql(Operation operation, Dataset dataset) {
        return sql(operation, dataset, "'{}'", "'\"\"'", ShardStatus.STRUCTURE);
    }

    /** The inner settings let a readonly = 1 user through, and keep the engine from retrying or asking HEAD first. */
    private static String sql(Operation operation, Dataset dataset, String arguments, String caller, String structure) {
        String fixed = "{\"operation\":\"" + operation + "\",\"dataset\":" + Json.write(dataset) + ",\"arguments\":";
        return """
                SELECT * FROM (
                    SELECT * FROM url(%s, format = 'JSONEachRow', structure = %s, headers('%s' = base64URLEncode(concat(
                        %s, %s, ',"timeZone":', toJSONString(getSetting('session_timezone')), ',"callingQuery":', %s, '}'))))
                    SETTINGS readonly = 2, http_max_tries = 1, http_make_head_request = 0, http_receive_timeout = %d,
                        input_format_parallel_parsing = 0)""".formatted(
                        COLLECTION,
                        Sql.literal(structure),
                        HEADER,
                        Sql.literal(fixed),
                        arguments,
                        caller,
                        ANSWER_LIMIT.toSeconds());
    }
}
