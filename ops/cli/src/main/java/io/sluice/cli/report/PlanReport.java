package io.sluice.cli.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.sluice.command.Units;
import io.sluice.rebalance.plan.Plan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A rebalance's plan as a page. */
public final class PlanReport {
    private PlanReport() {}

    public static Page of(Plan plan) {
        Map<List<String>, Long> flows = plan.moves().stream()
                .collect(groupingBy(
                        move -> List.of(
                                "shard " + move.from(),
                                move.to() == Plan.Step.BY_KEY ? "their keys' shards" : "shard " + move.to()),
                        LinkedHashMap::new,
                        Collectors.summingLong(Plan.Step::bytes)));
        return new Page(
                "Rebalancing " + plan.tables().stream().map(Plan.Table::name).collect(joining(", ")),
                String.format(
                        Locale.ROOT,
                        "CV %.3f → %.3f · %s in %,d moves",
                        plan.cv().before(),
                        plan.cv().after(),
                        Units.bytes(plan.movedBytes()),
                        plan.moves().size()),
                List.of(
                        new Page.Section(
                                "shards",
                                "Bytes on each shard",
                                String.join(" ", plan.notes()),
                                List.of("shard", "weight", "before", "after"),
                                plan.shards().stream()
                                        .map(shard -> List.of(
                                                shard.shard(), shard.weight(), shard.bytesBefore(), shard.bytesAfter()))
                                        .toList()),
                        new Page.Section(
                                "moves",
                                "What moves",
                                "",
                                List.of("source", "target", "bytes"),
                                flows.entrySet().stream()
                                        .map(flow -> List.of(
                                                flow.getKey().get(0),
                                                flow.getKey().get(1),
                                                flow.getValue()))
                                        .toList())));
    }
}
