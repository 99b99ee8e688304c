package io.sluice.cli.standin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.TableName;
import io.sluice.doris.Doris;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.eclipse.jetty.io.ArrayByteBufferPool;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;

/** A frontend and two backends on loopback, which speak Stream Load with its redirects, labels and two phases. */
public final class StandIn implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final int BUFFER_BYTES = 1 << 18;

    /** Where a test lays its traps. */
    public interface Gate {
        /**
         * Returns false to cut the connection.
         *
         * @param call a statement, or {@code load LABEL}, {@code commit} or {@code abort}
         * @param done whether it has had its effect, so that only the reply is left
         */
        boolean passes(String call, boolean done);
    }

    public final Transactions transactions = new Transactions();
    private final Credentials account = new Credentials("loader", Names.newToken());
    private final Tables tables;
    private final Gate gate;
    private final Server server = new Server(null, null, new ArrayByteBufferPool(0, -1, BUFFER_BYTES));
    private final List<ServerConnector> connectors;
    private final QueryPort queries;
    private final AtomicInteger turn = new AtomicInteger();
    private final Map<String, String> errorLogs = new ConcurrentHashMap<>();
    private volatile int detour;

    public StandIn(Tables tables, Gate gate) {
        this.tables = tables;
        this.gate = gate;
        HttpConfiguration configuration = new HttpConfiguration();
        configuration.setInputBufferSize(BUFFER_BYTES);
        connectors = Stream.generate(() -> new ServerConnector(server, 1, 1, new HttpConnectionFactory(configuration)))
                .limit(3)
                .toList();
        for (ServerConnector connector : connectors) {
            connector.setHost(HOST);
            connector.setIdleTimeout(0);
            server.addConnector(connector);
        }
        server.setHandler(new Handler.Abstract() {
            @Override
            public boolean handle(Request request, Response response, Callback callback) throws IOException {
                Optional<String> reply = answer(request, response);
                if (reply.isEmpty()) {
                    request.getConnectionMetaData()
                            .getConnection()
                            .getEndPoint()
                            .close();
                }
                Content.Sink.write(response, true, reply.orElse(""), callback);
                return true;
            }
        });
        try {
            server.start();
        } catch (Exception e) {
            throw new SluiceException("cannot start the stand-in: " + e.getMessage(), e);
        }
        queries = new QueryPort(account, tables, gate);
    }

    public Doris doris() {
        return new Doris("doris://%s:%d?query-port=%d".formatted(HOST, port(0), queries.port()), account);
    }

    /** From now on the frontend redirects to this port, which it does not list; or to its backends again if it is 0. */
    public void detour(int port) {
        detour = port;
    }

    @Override
    public void close() {
        queries.close();
        try {
            server.stop();
        } catch (Exception e) {
            throw new SluiceException("cannot stop the stand-in", e);
        }
    }

    private int port(int node) {
        return connectors.get(node).getLocalPort();
    }

    private Optional<String> answer(Request request, Response response) throws IOException {
        Map<String, String> headers = new HashMap<>();
        request.getHeaders()
                .forEach(field -> headers.put(
                        field.getLowerCaseName(), new String(field.getValue().getBytes(ISO_8859_1), UTF_8)));
        List<String> path = List.of(request.getHttpURI().getDecodedPath().split("/", -1));
        if (!account.header().equals(headers.get("authorization"))) {
            response.setStatus(HttpException.UNAUTHORIZED);
            return Optional.of("Access denied");
        }
        if (Request.getLocalPort(request) == port(0)) {
            return Optional.of(Json.write(frontend(path, headers, request, response)));
        }
        if (path.getLast().equals("_load_error_log")) {
            return Optional.ofNullable(errorLogs.get(request.getHttpURI().getQuery()));
        }
        String call = path.getLast().equals("_stream_load")
                ? "load " + headers.get("label")
                : headers.getOrDefault("txn_operation", "");
        if (!gate.passes(call, false)) {
            return Optional.empty();
        }
        Object reply = call.startsWith("load")
                ? load(new TableName(path.get(2), path.get(3)), headers, Content.Source.asInputStream(request))
                : settle(call, headers);
        return gate.passes(call, true) ? Optional.of(Json.write(reply)) : Optional.empty();
    }

    private Object frontend(List<String> path, Map<String, String> headers, Request request, Response response) {
        if (path.getLast().equals("backends")) {
            return success(Map.of(
                    "backends",
                    Stream.of(1, 2)
                            .map(node -> Map.of("ip", HOST, "http_port", port(node), "is_alive", true))
                            .toList()));
        }
        if (path.getLast().equals("_schema")) {
            List<Map<String, String>> columns = tables.table(new TableName(path.get(2), path.get(3))).columns().stream()
                    .map(column -> Map.of(
                            "name",
                            column.get(0),
                            "type",
                            column.get(1)
                                    .replaceAll("\\W.*", "")
                                    .toUpperCase(Locale.ROOT)
                                    .replace("TEXT", "STRING"),
                            "precision",
                            "18",
                            "scale",
                            "2",
                            "comment",
                            "",
                            "aggregation_type",
                            ""))
                    .toList();
            return success(Map.of("status", 200, "keysType", "DUP_KEYS", "properties", columns));
        }
        if (path.getLast().equals("_stream_load") && !headers.containsKey("expect")) {
            return Map.of("status", "FAILED", "msg", "There is no 100-continue header");
        }
        int port = detour != 0 ? detour : port(1 + turn.incrementAndGet() % 2);
        response.setStatus(307);
        response.getHeaders()
                .put(
                        "Location",
                        "http://%s:%s@%s:%d%s?"
                                .formatted(
                                        account.user(),
                                        account.password(),
                                        HOST,
                                        port,
                                        request.getHttpURI().getPath()));
        return Map.of();
    }

    private static Object success(Object data) {
        return Map.of("msg", "success", "code", 0, "data", data, "count", 0);
    }

    private Object load(TableName table, Map<String, String> headers, InputStream body) throws IOException {
        String label = headers.getOrDefault("label", Names.newToken());
        boolean twoPhases = "true".equals(headers.get("two_phase_commit"));
        Map<String, Object> reply =
                new HashMap<>(Map.of("Label", label, "TwoPhaseCommit", "" + twoPhases, "Status", "Fail"));
        long id = -1;
        try {
            var _ = tables.table(table);
            id = transactions.begin(label);
            Tables.Received received = tables.receive(table, headers, body);
            if (!received.rejection().isEmpty()) {
                errorLogs.put("file=" + id, "Reason: " + received.rejection() + "\n");
                reply.put("ErrorURL", "http://%s:%d/api/_load_error_log?file=%d".formatted(HOST, port(1), id));
                throw new SluiceException("[DATA_QUALITY_ERROR]too many filtered rows");
            }
            transactions.precommit(id, received.publication());
            if (!twoPhases) {
                transactions.commit(id);
                transactions.publish(id);
            }
            reply.putAll(Map.of(
                    "Status",
                    "Success",
                    "Message",
                    "OK",
                    "NumberTotalRows",
                    received.rows(),
                    "NumberLoadedRows",
                    received.rows()));
        } catch (Transactions.Taken e) {
            reply.putAll(Map.of(
                    "Status", "Label Already Exists", "ExistingJobStatus", e.jobStatus, "Message", e.getMessage()));
        } catch (SluiceException e) {
            reply.put("Message", e.getMessage());
        } finally {
            transactions.rollBack(id);
        }
        reply.put("TxnId", id);
        return reply;
    }

    private Object settle(String operation, Map<String, String> headers) {
        try {
            String given = headers.get("txn_id");
            long id = given != null ? Long.parseLong(given) : transactions.idOf(headers.getOrDefault("label", ""));
            if (operation.equals("commit")) {
                transactions.commit(id);
            } else {
                transactions.abort(id);
            }
            return Map.of("status", "Success", "msg", "transaction [" + id + "] " + operation + " successfully.");
        } catch (SluiceException e) {
            return Map.of("status", "ANALYSIS_ERROR", "msg", "errCode = 2, detailMessage = " + e.getMessage());
        }
    }
}
