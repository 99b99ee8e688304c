package io.sluice.offload;

import io.sluice.analysis.query.Arguments;
import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.query.PathQuery;
import io.sluice.analysis.query.Query;
import io.sluice.analysis.query.View;
import io.sluice.bridge.ViewSet;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.sql.Sql;
import io.sluice.offload.condition.ColumnExpression;
import io.sluice.offload.condition.ConditionCompiler;
import io.sluice.offload.condition.ConditionEvaluator;
import io.sluice.offload.condition.RowFilter;
import io.sluice.offload.condition.Visible;
import io.sluice.offload.condition.Zones;
import io.sluice.offload.engine.Dimension;
import io.sluice.offload.engine.Grouping;
import io.sluice.offload.engine.Plan;
import io.sluice.offload.store.Store;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns a view's arguments into a plan for one store. */
record QueryPlanner(Store store, ConditionEvaluator evaluator, Zones zones, ViewSet views) {
    Plan plan(View view, Arguments arguments, Runnable checkpoint) {
        String zone = arguments.text("time_zone");
        Query query = view.query(
                arguments, new Calendar(zones.rules(zone), store.timeType().scale()));
        ConditionEvaluator own = evaluator.with(zone, views.dataset().dictionaries());
        List<RowFilter> tenant = tenantFilter();
        Visible visible =
                tenant.isEmpty() ? Visible.all(store) : Visible.under(store, tenant.getFirst(), views.filter());
        List<RowFilter> compiled = new ConditionCompiler(visible, own, zones)
                .compile(Stream.concat(query.conditions().stream(), arguments.list("filter").stream())
                        .toList());
        List<RowFilter> conditions = compiled.subList(0, query.conditions().size());
        RowFilter filter =
                RowFilter.allOf(Stream.concat(tenant.stream(), compiled.stream().skip(conditions.size()))
                        .toList());

        Function<String, ColumnExpression> expression = sql -> ColumnExpression.of(visible, own, filter, sql);
        Grouping keys = grouping(keyExpressions(query, arguments).stream().map(expression), ColumnExpression::labels);
        int nodes = 0;
        if (query instanceof PathQuery paths) {
            Dimension node = keys.dimensions().get(0);
            conditions = paths.anchors().stream().map(node::rowsOf).toList();
            nodes = node.labels().size();
        }
        Plan.Values values = arguments.has("value") ? values(expression.apply(arguments.text("value"))) : null;
        Grouping held = grouping(arguments.list("hold").stream().map(expression), ColumnExpression::groups);
        return new Plan(
                query.analysis(store.span(), nodes), filter, conditions, keys, held, values, this::userId, checkpoint);
    }

    /** It comes before the caller's own, and in the server's zone, so that no argument can widen it. */
    List<RowFilter> tenantFilter() {
        return views.filter().isBlank()
                ? List.of()
                : new ConditionCompiler(
                                Visible.all(store),
                                evaluator.with("", views.dataset().dictionaries()),
                                zones)
                        .compile(List.of(views.filter()));
    }

    private List<String> keyExpressions(Query query, Arguments arguments) {
        if (!(query instanceof PathQuery)) {
            return arguments.list("by");
        }
        return arguments.has("node")
                ? arguments.list("node")
                : List.of(Sql.identifier(views.dataset().eventColumn()));
    }

    private static Grouping grouping(
            Stream<ColumnExpression> expressions, Function<ColumnExpression, ColumnExpression.Labels> evaluation) {
        return new Grouping(expressions
                .map(expression -> {
                    ColumnExpression.Labels labels = evaluation.apply(expression);
                    return new Dimension(expression.column(), labels.groups(), labels.texts());
                })
                .toList());
    }

    private static Plan.Values values(ColumnExpression expression) {
        ColumnExpression.Numbers numbers = expression.numbers();
        return new Plan.Values(expression.column(), numbers.ofCode(), numbers.perUnit());
    }

    private byte[] userId(int code) {
        ByteSink id = new ByteSink();
        store.distinct(Store.USER).scalar(0).writeValue(code, id);
        return id.toByteArray();
    }
}
