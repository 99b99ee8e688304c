package io.sluice.rebalance.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.sluice.command.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A plan for the terminal. */
public final class PlanText {
    private static final int BAR = 24;

    /** What the estimate assumes of one node. */
    private static final double COPY_BYTES_PER_SECOND = 100e6;

    private static final double SPLIT_BYTES_PER_SECOND = 20e6;
    private static final double SECONDS_PER_MOVE = 0.1;

    private PlanText() {}

    /** @param bytesPerSecond the limit that it will run under, or 0 */
    public static String of(Plan plan, long bytesPerSecond) {
        List<String> lines = new ArrayList<>();
        long most = plan.shards().stream()
                .mapToLong(shard -> Math.max(shard.bytesBefore(), shard.bytesAfter()))
                .max()
                .orElse(0);
        lines.add(("shard  weight  %-" + (BAR + 12) + "s  after").formatted("before"));
        for (Plan.Share shard : plan.shards()) {
            lines.add("%5d  %6d  %s    %s"
                    .formatted(
                            shard.shard(),
                            shard.weight(),
                            bar(shard.bytesBefore(), most),
                            bar(shard.bytesAfter(), most)));
        }
        lines.add("");
        lines.add(String.format(
                Locale.ROOT,
                "CV         %.3f -> %.3f (target %s, by %s)",
                plan.cv().before(),
                plan.cv().after(),
                plan.goal().targetCv(),
                plan.planner()));
        if (plan.tables().stream().anyMatch(table -> table.key().isEmpty())) {
            lines.add(String.format(
                    Locale.ROOT,
                    "Partitions %.3f -> %.3f (the mean of their own CVs)",
                    plan.spread().before(),
                    plan.spread().after()));
        }
        if (plan.moves().isEmpty()) {
            lines.add("There is nothing to move.");
        } else {
            lines.add(String.format(
                    Locale.ROOT,
                    "To move    %s in %,d moves; the least that reaches the target is %s (%.2f times)",
                    Units.bytes(plan.movedBytes()),
                    plan.moves().size(),
                    Units.bytes(plan.leastBytes()),
                    plan.movedBytes() / (double) Math.max(1, plan.leastBytes())));
            lines.add("Time       about " + Units.time(estimate(plan, bytesPerSecond)));
            lines.addAll(order(plan));
        }
        plan.notes().forEach(note -> lines.add("Note: " + note));
        return String.join("\n", lines);
    }

    /** The busiest node decides, or else the limit. */
    static Duration estimate(Plan plan, long bytesPerSecond) {
        double[] seconds = new double[plan.shards().size() + 1];
        for (Plan.Step step : plan.moves()) {
            boolean splits = step.to() == Plan.Step.BY_KEY;
            double own = SECONDS_PER_MOVE + step.bytes() / (splits ? SPLIT_BYTES_PER_SECOND : COPY_BYTES_PER_SECOND);
            seconds[step.from()] += own;
            seconds[step.to()] += splits ? 0 : own;
        }
        double limited = bytesPerSecond == 0 ? 0 : plan.movedBytes() / (double) bytesPerSecond;
        return Duration.ofSeconds(
                (long) Math.ceil(Math.max(limited, Arrays.stream(seconds).max().orElseThrow())));
    }

    private static List<String> order(Plan plan) {
        Map<String, LongSummaryStatistics> moved = plan.moves().stream()
                .collect(groupingBy(Plan.Step::table, Collectors.summarizingLong(Plan.Step::bytes)));
        List<String> steps = new ArrayList<>();
        boolean rekeys = plan.moves().stream().anyMatch(step -> step.to() == Plan.Step.BY_KEY);
        if (rekeys) {
            steps.add(
                    "Before you apply, every node and every writer must have the cluster's present shards and weights.");
        }
        plan.tables().stream()
                .sorted(Comparator.comparing(table -> table.key().isEmpty()))
                .filter(table -> moved.containsKey(table.name()))
                .forEach(table -> {
                    LongSummaryStatistics own = requireNonNull(moved.get(table.name()));
                    steps.add("%s: %s, %s in %d moves."
                            .formatted(
                                    table.name(),
                                    table.key().isEmpty() ? "move whole parts" : "split parts by " + table.key(),
                                    Units.bytes(own.getSum()),
                                    own.getCount()));
                });
        if (rekeys) {
            steps.add("Read the keys again, and repeat until every row is on its key's shard.");
        }
        List<String> lines = new ArrayList<>(List.of(""));
        IntStream.range(0, steps.size()).forEach(i -> lines.add((i + 1) + ". " + steps.get(i)));
        if (rekeys) {
            lines.add("""

                    Until it ends, a key's rows can lie on two shards. That misleads queries that count on one: those with
                    optimize_skip_unused_shards or distributed_group_by_no_merge, local JOIN and IN, and FINAL. Plain queries on the
                    Distributed table, GLOBAL JOIN and Sluice's views stay right.""");
        }
        return lines;
    }

    private static String bar(long bytes, long most) {
        return Units.bar(bytes, most, BAR) + " %9s".formatted(Units.bytes(bytes));
    }
}
