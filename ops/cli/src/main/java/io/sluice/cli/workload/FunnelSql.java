package io.sluice.cli.workload;

import static java.util.stream.Collectors.joining;

import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A funnel on the reference table, as SQL for the engine and for the view.
 *
 * @param extras for each step, what it asks beside its event
 */
public record FunnelSql(List<String> events, List<String> extras, long windowSeconds, String filter) {
    static final List<String> EVENTS = List.of(
            "view",
            "session_start",
            "search",
            "click",
            "play",
            "add_cart",
            "like",
            "comment",
            "checkout",
            "share",
            "order_pay",
            "refund");

    public static FunnelSql checkout(long windowSeconds) {
        return plain(List.of("view", "add_cart", "checkout", "order_pay"), windowSeconds);
    }

    /** Three to six of the events, in any order. */
    public static FunnelSql random(Random random, int round) {
        List<String> events = new ArrayList<>(EVENTS);
        Collections.shuffle(events, random);
        return plain(events.subList(0, 3 + random.nextInt(4)), 10_000 + 1000L * round);
    }

    /** One app, three days, and steps that test properties. */
    public static FunnelSql filtered(int round) {
        return new FunnelSql(
                List.of("search", "click", "order_pay"),
                List.of("", " AND duration_ms > " + (5000 + round), " AND amount >= 50"),
                86_400 + round,
                "app_id = 3 AND ts >= '2026-03-02 00:00:00' AND ts < '2026-03-05 00:00:00'");
    }

    /** A NULL would make windowFunnel drop the row; here that only hits rows that meet no step. */
    String engineSql(TableName table) {
        return Workload.resource("funnel.sql")
                .replace("FROM events", "FROM " + table)
                .replace("${window}", Long.toString(windowSeconds))
                .replace("${steps}", String.join(", ", steps()))
                .replace("${filter}", filter.isEmpty() ? "" : filter + " AND ")
                .replace("${events}", events.stream().map(Sql::literal).collect(joining(", ")));
    }

    String viewSql(TableName table) {
        return "SELECT step, users FROM %s_funnel(steps = %s, window_seconds = %d%s)"
                .formatted(
                        table,
                        Sql.literals(steps()),
                        windowSeconds,
                        filter.isEmpty() ? "" : ", filter = " + Sql.literal(filter));
    }

    private List<String> steps() {
        return IntStream.range(0, events.size())
                .mapToObj(i -> "event = " + Sql.literal(events.get(i)) + extras.get(i))
                .toList();
    }

    private static FunnelSql plain(List<String> events, long windowSeconds) {
        return new FunnelSql(events, Collections.nCopies(events.size(), ""), windowSeconds, "");
    }
}
