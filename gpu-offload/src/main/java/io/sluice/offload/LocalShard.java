package io.sluice.offload;

import io.sluice.analysis.FunnelQuery;
import io.sluice.analysis.scan.Funnel;
import io.sluice.analysis.scan.Totals;
import io.sluice.bridge.BridgeRequest;
import io.sluice.bridge.ShardStatus;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import io.sluice.offload.condition.ConditionCompiler;
import io.sluice.offload.condition.ConditionEvaluator;
import io.sluice.offload.condition.RowFilter;
import io.sluice.offload.engine.CpuEngine;
import io.sluice.offload.engine.Grouping;
import io.sluice.offload.engine.Plan;
import io.sluice.offload.store.ResidentTable;
import io.sluice.offload.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Answers for the users on this sidecar's own node. */
final class LocalShard {
    private final ClickHouse reader;
    private final ConditionEvaluator evaluator;
    private final Map<TableName, ResidentTable> tables = new ConcurrentHashMap<>();

    LocalShard(ClickHouse reader, ClickHouse evaluator) {
        this.reader = reader;
        this.evaluator = new ConditionEvaluator(reader, evaluator);
    }

    ShardRequest.Answer answer(ShardRequest request) {
        TableName name = request.source().dataset().table();
        if (request.operation() == BridgeRequest.Operation.RELEASE) {
            release(name);
            return ShardRequest.Answer.of(new ShardStatus(request.node(), 0, 0, 0));
        }
        ResidentTable table = tables.compute(
                name,
                (unused, held) -> held != null && held.holds(request.source(), request.node())
                        ? held
                        : new ResidentTable(reader, request.source(), request.node()));
        FunnelQuery funnel = request.funnel();
        if (funnel == null) {
            evaluator.checkAccount();
        }
        return table.read(store -> {
            if (funnel == null) {
                return ShardRequest.Answer.of(
                        new ShardStatus(request.node(), store.rows(), store.users(), store.bytes()));
            }
            return new ShardRequest.Answer(
                    new ShardStatus(request.node(), 0, 0, 0), funnel(store, funnel, request.timeZone()));
        });
    }

    void release(TableName table) {
        tables.remove(table);
    }

    private long[] funnel(Store store, FunnelQuery query, String timeZone) {
        List<String> conditions = new ArrayList<>(query.steps());
        if (!query.filter().isEmpty()) {
            conditions.add(query.filter());
        }
        List<RowFilter> filters = new ConditionCompiler(store, evaluator.inZone(timeZone)).compile(conditions);
        int steps = query.steps().size();
        Plan plan = Plan.of(
                Funnel.plain(steps, query.windowSeconds(), Set.of()),
                filters.size() > steps ? filters.get(steps) : RowFilter.everyRow(),
                filters.subList(0, steps),
                Grouping.NONE);
        Totals totals = new CpuEngine().run(plan, store.segments()).totals();
        return IntStream.range(0, steps)
                .mapToLong(step -> totals.get(new Totals.Key(List.of(), 0, step)).count)
                .toArray();
    }
}
