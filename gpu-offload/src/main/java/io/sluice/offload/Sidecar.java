package io.sluice.offload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.query.Arguments;
import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.query.Query;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Totals;
import io.sluice.bridge.BridgeRequest;
import io.sluice.bridge.ResultWriter;
import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.Version;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Inspection;
import io.sluice.core.sql.Sql;
import io.sluice.offload.condition.Zones;
import io.sluice.offload.gpu.Device;
import io.sluice.offload.gpu.Dispatcher;
import io.sluice.service.Call;
import io.sluice.service.HttpService;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP interface. But for its health and metrics, it answers only callers that hold its secret: its own node's views, and other sidecars. */
public final class Sidecar implements HttpService.Endpoint {
    /**
     * @param memoryBytes for the resident rows of all datasets
     * @param timeLimit for one analysis, with its waiting
     * @param allowsCleartext whether the reader's password may go to other nodes without TLS
     */
    public record Settings(String secret, long memoryBytes, Duration timeLimit, boolean allowsCleartext) {
        public static final Duration DEFAULT_TIME_LIMIT = Duration.ofMinutes(9);

        public Settings {
            if (secret.length() < 16) {
                throw new SluiceException("the sidecar's secret must have at least 16 characters");
            }
        }

        /** The rest of the heap is for rows on their way in, results and garbage. */
        public static long defaultMemory() {
            return Runtime.getRuntime().maxMemory() / 5 * 2;
        }

        @Override
        public String toString() {
            return "the sidecar's settings";
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Sidecar.class);

    private final byte[] secret;
    private final ClickHouse reader;
    private final ClickHouse evaluating;
    private final Dispatcher engine;
    private final Zones zones;
    private final LocalShard shard;
    private final Coordinator coordinator;
    private final AudienceVersions audiences;
    private final SidecarMetrics metrics;

    /**
     * @param reader reads the datasets' tables
     * @param evaluator an account with no grants, which evaluates callers' conditions
     */
    public Sidecar(ClickHouse reader, Credentials evaluator, Dispatcher engine, Settings settings) {
        secret = settings.secret.getBytes(UTF_8);
        zones = new Zones(reader);
        this.reader = reader;
        this.engine = engine;
        evaluating = new ClickHouse(reader.url(), evaluator);
        shard = new LocalShard(reader, evaluating, zones, engine, settings);
        coordinator = new Coordinator(reader, shard, settings.secret);
        audiences = new AudienceVersions(reader);
        metrics = new SidecarMetrics(shard, engine);
    }

    @Override
    public byte[] handle(Call call) throws IOException {
        if (call.path().equals(List.of("metrics"))) {
            return metrics.text().getBytes(UTF_8);
        }
        if (call.path().equals(List.of("health"))) {
            return HttpService.health(reader.url()).getBytes(UTF_8);
        }
        if (!MessageDigest.isEqual(
                secret,
                requireNonNullElse(call.header(BridgeRequest.SECRET_HEADER), "").getBytes(UTF_8))) {
            throw new HttpException(HttpException.FORBIDDEN, "the caller does not have this sidecar's secret");
        }
        try {
            String request = call.header(BridgeRequest.HEADER);
            if (BridgeRequest.INSPECTION.equals(request)) {
                return Json.write(inspect()).getBytes(UTF_8);
            }
            return request != null
                    ? answer(BridgeRequest.decode(request))
                    : Json.write(answerPeer(call)).getBytes(UTF_8);
        } catch (AnalysisException e) {
            throw new SluiceException(String.valueOf(e.getMessage()), e);
        }
    }

    private Inspection inspect() {
        String node = reader.identity();
        boolean confined =
                evaluating.value("CHECK GRANT SELECT ON system.parts").equals("0")
                        && evaluating
                                .value(
                                        "SELECT count() FROM system.tables WHERE lower(database) NOT IN ('system', 'information_schema')")
                                .equals("0");
        return new Inspection(
                Version.CURRENT,
                node,
                engine.device().map(Device::name).orElse("cpu"),
                confined
                        ? List.of()
                        : List.of("callers' conditions run as " + evaluating.account()
                                + ", who can read tables; revoke all its grants"));
    }

    private Object answerPeer(Call call) throws IOException {
        if (call.path().equals(ShardRequest.CANCEL_PATH)) {
            shard.cancel(call.message(String.class));
            return "";
        }
        if (!call.path().equals(ShardRequest.PATH)) {
            throw call.unknown();
        }
        ShardRequest request = call.message(ShardRequest.class);
        if (request.operation() == BridgeRequest.Operation.RELEASE) {
            coordinator.forget(request.source().dataset().table());
        }
        return shard.answer(request);
    }

    private byte[] answer(BridgeRequest request) {
        View view = request.view();
        if (view == null) {
            return ResultWriter.write(coordinator.ask(request, new Arguments(Map.of())).stream()
                    .map(ShardRequest.Answer::status)
                    .filter(Objects::nonNull)
                    .toList());
        }
        // A wrong call explains any other failure too, so its own comes first.
        CompletableFuture<Void> check = CompletableFuture.runAsync(() -> request.checkCall(reader), Parallel.THREADS);
        try {
            return analyse(request, view);
        } finally {
            Parallel.await(check);
        }
    }

    private byte[] analyse(BridgeRequest request, View view) {
        ByteSink result = new ByteSink();
        Arguments arguments = request.arguments();
        audiences
                .forEach(
                        request.views(),
                        arguments,
                        (audience, resolved) -> analyse(request, view, arguments, resolved, audience))
                .forEach(rows -> result.write(rows, 0, rows.length));
        return result.toByteArray();
    }

    /** @param resolved the arguments, with one audience's version in place of the names */
    private byte[] analyse(BridgeRequest request, View view, Arguments arguments, Arguments resolved, String audience) {
        long start = System.nanoTime();
        String engines = "none";
        String subject = "query " + Sql.literal(request.queryId()) + " on "
                + request.views().name(view);
        try {
            List<ShardRequest.Answer> answers = coordinator.ask(request, resolved);
            if (answers.stream().map(ShardRequest.Answer::scale).distinct().count() > 1) {
                throw new SluiceException("the time column has another type on some shards");
            }
            Totals totals = new Totals();
            answers.forEach(answer -> answer.rows().forEach(row -> totals.add(row.key(), row.measure())));
            Query query = view.query(
                    arguments,
                    new Calendar(zones.rules(request.timeZone()), answers.get(0).scale()));
            String used = answers.stream()
                    .flatMap(answer -> answer.engines().stream())
                    .distinct()
                    .sorted()
                    .collect(joining("+"));
            byte[] result = ResultWriter.write(
                    view,
                    query.rows(totals),
                    used,
                    arguments,
                    Optional.of(audience).filter(_ -> request.names().contains(AudienceVersions.ARGUMENT)));
            engines = used;
            LOG.info("{}: {} ms on {}", subject, (System.nanoTime() - start) / 1_000_000, used);
            return result;
        } catch (RuntimeException e) {
            LOG.warn("{} failed: {}", subject, Sql.literal(String.valueOf(e.getMessage())));
            throw e;
        } finally {
            metrics.query(view, engines, System.nanoTime() - start);
        }
    }
}
