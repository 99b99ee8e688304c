package io.sluice.offload;

import static java.util.Objects.requireNonNull;

import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Totals;
import io.sluice.audience.Space;
import io.sluice.bridge.ShardStatus;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Http;
import io.sluice.core.move.MoveCounter;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.offload.condition.ConditionEvaluator;
import io.sluice.offload.condition.Zones;
import io.sluice.offload.engine.CpuEngine;
import io.sluice.offload.engine.Engine;
import io.sluice.offload.engine.Plan;
import io.sluice.offload.gpu.Device;
import io.sluice.offload.gpu.Dispatcher;
import io.sluice.offload.store.Estimate;
import io.sluice.offload.store.ResidentTable;
import io.sluice.offload.store.Segment;
import io.sluice.offload.store.Source;
import io.sluice.offload.store.Store;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Answers for the users of this sidecar's own shard. */
final class LocalShard {
    private final ClickHouse reader;
    private final ConditionEvaluator evaluator;
    private final Zones zones;
    private final Dispatcher engine;
    private final Sidecar.Settings settings;
    private final Admission admission;
    private final Map<TableName, ResidentTable> tables = new ConcurrentHashMap<>();

    private final Map<Store, AudienceFilter> audiences = Collections.synchronizedMap(new WeakHashMap<>());

    /** @param result null if rows in the range are not resident */
    private record Attempt(Engine.@Nullable Answer result, Span range, int scale, List<MoveCounter.Reading> moves) {}

    LocalShard(ClickHouse reader, ClickHouse evaluator, Zones zones, Dispatcher engine, Sidecar.Settings settings) {
        this.reader = reader;
        this.evaluator = new ConditionEvaluator(reader, evaluator);
        this.zones = zones;
        this.engine = engine;
        this.settings = settings;
        admission = new Admission(settings.timeLimit());
    }

    ShardRequest.Answer answer(ShardRequest request) {
        TableName name = request.source().dataset().table();
        try {
            return switch (request.operation()) {
                case ANALYSE -> admission.run(request.id(), checkpoint -> analyse(request, checkpoint));
                case LOAD -> ShardRequest.Answer.of(load(request));
                case STATUS -> ShardRequest.Answer.of(status(request));
                case ESTIMATE -> ShardRequest.Answer.of(estimate(request));
                case RELEASE -> {
                    release(name);
                    yield ShardRequest.Answer.of(null);
                }
            };
        } catch (Source.Scattered e) {
            return ShardRequest.Answer.SCATTERED;
        } finally {
            tables.values().forEach(ResidentTable::shrink);
        }
    }

    void cancel(String id) {
        admission.cancel(id);
    }

    void release(TableName name) {
        ResidentTable table = tables.remove(name);
        if (table != null) {
            table.release(store -> engine.release(store.segments()));
        }
    }

    long bytes() {
        return tables.values().stream().mapToLong(ResidentTable::bytes).sum();
    }

    private ShardRequest.Answer analyse(ShardRequest request, Runnable checkpoint) {
        ResidentTable table = table(request);
        Attempt attempt = table.read(request.source(), checkpoint, store -> {
            Plan plan = plan(request, store, checkpoint);
            return new Attempt(
                    plan.reach().since() < store.horizon() ? null : engine.run(plan, segments(request, store)),
                    plan.reach(),
                    store.timeType().scale(),
                    table.moves());
        });
        Engine.Answer answer = attempt.result;
        List<MoveCounter.Reading> moves = attempt.moves;
        if (answer == null) {
            Totals totals = new Totals();
            moves = table.stream(
                    request.source(),
                    attempt.range,
                    piece -> totals.addAll(new CpuEngine()
                            .run(plan(request, piece, checkpoint), segments(request, piece))
                            .totals()));
            answer = new Engine.Answer(totals, Set.of("cpu", "streamed"));
        }
        return new ShardRequest.Answer(
                false, answer.totals().unordered(), attempt.scale, answer.engines(), moves, null);
    }

    private List<Segment> segments(ShardRequest request, Store store) {
        String version = request.arguments().text(AudienceVersions.ARGUMENT);
        return version.isEmpty()
                ? store.segments()
                : audiences
                        .computeIfAbsent(store, _ -> new AudienceFilter(reader))
                        .narrow(store, request.source().dataset().audiences(), Long.parseLong(version));
    }

    private Plan plan(ShardRequest request, Store store, Runnable checkpoint) {
        String userType = store.columns().get(Store.USER).type().name();
        if (request.view() == View.FUNNEL_USERS
                && !userType.equals(request.views().userType())) {
            throw new SluiceException(
                    "the user column has become a " + userType + "; run `sluice dataset alter` to make the views anew");
        }
        return new QueryPlanner(store, evaluator, zones, request.views())
                .plan(requireNonNull(request.view()), request.arguments(), checkpoint);
    }

    private ShardStatus load(ShardRequest request) {
        evaluator.checkAccount();
        Optional.of(request.source().dataset().audiences())
                .filter(database -> !database.isEmpty())
                .ifPresent(database -> Space.open(reader, database));
        request.source()
                .dataset()
                .dictionaries()
                .forEach(name -> reader.query("DESCRIBE dictionary(" + Sql.literal(name) + ")"));
        return table(request).read(request.source(), () -> {}, store -> {
            var _ = new QueryPlanner(store, evaluator, zones, request.views()).tenantFilter(); // refuses a wrong one
            return status(request, store, request.source().exchanges());
        });
    }

    private ShardStatus status(ShardRequest request) {
        return Optional.ofNullable(tables.get(request.source().dataset().table()))
                .flatMap(table -> table.isLoading()
                        ? Optional.of(status(
                                request,
                                0,
                                0,
                                table.bytes(),
                                "loading",
                                table.source().exchanges()))
                        : table.peek(
                                () -> {},
                                store -> status(request, store, table.source().exchanges())))
                .orElseGet(() -> status(request, 0, 0, 0, "nothing", false));
    }

    private ShardStatus status(ShardRequest request, Store store, boolean exchanging) {
        String warm = store.horizon() == Long.MIN_VALUE
                ? "all"
                : "since "
                        + Instant.ofEpochSecond(store.horizon()
                                / Calendar.ticksPerSecond(store.timeType().scale()));
        return status(request, store.rows(), store.users(), store.bytes(), warm, exchanging);
    }

    private ShardStatus estimate(ShardRequest request) {
        Estimate estimate = Estimate.of(reader, request.node(), request.source());
        return status(
                request,
                estimate.rows(),
                estimate.users(),
                estimate.bytes(),
                estimate.bytes() <= settings.memoryBytes() ? "all" : "the newest rows",
                request.source().exchanges());
    }

    private ShardStatus status(
            ShardRequest request, long rows, long users, long bytes, String warm, boolean exchanging) {
        return new ShardStatus(
                request.node(),
                rows,
                users,
                bytes,
                settings.memoryBytes(),
                warm,
                engine.device().map(Device::name).orElse("cpu"),
                exchanging);
    }

    /** Once a shard gathers its users from all, it says so to every coordinator, or they would undo each other's work. */
    private ResidentTable table(ShardRequest request) {
        Source source = request.source();
        source.shards().stream()
                .flatMap(List::stream)
                .filter(node -> !settings.allowsCleartext()
                        && !node.identity().equals(request.node())
                        && !Http.isPrivate(node.httpUrl()))
                .findAny()
                .ifPresent(node -> {
                    throw new SluiceException("users of " + source.dataset().table()
                            + " are on several shards, so the sidecar must read " + node.httpUrl()
                            + ", and would send its password in clear; use https, or give it --allow-cleartext");
                });
        return tables.compute(source.dataset().table(), (_, held) -> {
            if (held != null
                    && held.source().exchanges()
                    && !source.exchanges()
                    && !source.misplaced().equals(Source.NEVER)
                    && held.source().layout().equals(source.layout())
                    && held.source().dataset().equals(source.dataset())
                    && held.source().localTable().equals(source.localTable())) {
                throw new Source.Scattered();
            }
            return held != null && held.holds(source, request.node())
                    ? held
                    : new ResidentTable(reader, request.node(), source, this::allowance);
        });
    }

    /** What the others leave, but at least an equal share. */
    private long allowance(ResidentTable table) {
        return Math.max(
                settings.memoryBytes() / Math.max(1, tables.size()), settings.memoryBytes() - bytes() + table.bytes());
    }
}
