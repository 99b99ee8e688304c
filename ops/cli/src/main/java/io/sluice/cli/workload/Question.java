package io.sluice.cli.workload;

import static java.util.stream.Collectors.joining;

import io.sluice.core.sql.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One analysis of the reference table, as the engine's fastest SQL and as a call of a view.
 *
 * @param asView turns the engine's rows into the view's; null if the engine has no such analysis, and answers a simpler one
 */
public record Question(
        String engineSql, String viewSql, @Nullable UnaryOperator<List<List<String>>> asView) {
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
    public static final List<String> CHECKOUT = List.of("view", "add_cart", "checkout", "order_pay");

    /** The table's name, in both queries. */
    static final String TABLE = "${table}";

    /** In the engine's query: the time as {@code windowFunnel} takes it, and what turns the seconds before it into that unit. */
    static final String TIME = "${time}";

    static final String TICKS = "${ticks}";

    public static Question checkout(int round) {
        return funnel(CHECKOUT, 3600 + round, "");
    }

    static Question strictOrder(int round) {
        return new Question(
                levels("", windowFunnel(3600 + round, ", 'strict_order'", conditions(CHECKOUT)), "1"),
                funnelView(conditions(CHECKOUT), 3600 + round, ", mode = 'strict_order'"),
                Question::accumulate);
    }

    /** Three to six of the events, in any order. */
    static Question randomFunnel(Random random, int round) {
        List<String> events = new ArrayList<>(EVENTS);
        Collections.shuffle(events, random);
        return funnel(events.subList(0, 3 + random.nextInt(4)), 10_000 + 1000L * round, "");
    }

    /** One app, three days, steps that test properties, split by platform. The threshold and the last second change. */
    static Question filtered(int round) {
        List<String> steps = List.of(
                "event = 'search'",
                "event = 'click' AND duration_ms > " + (5000 + round),
                "event = 'order_pay' AND amount >= 50");
        String filter = "app_id = 3 AND ts >= '2026-03-02 00:00:00' AND ts < '2026-03-05 00:%02d:%02d'"
                .formatted(round / 60 % 60, round % 60);
        return new Question(
                levels(
                        "platform, ",
                        windowFunnel(86_400, "", steps),
                        filter + " AND event IN ('search', 'click', 'order_pay')"),
                funnelView(steps, 86_400, ", by = 'platform', filter = " + Sql.literal(filter)),
                Question::accumulate);
    }

    /** Of those who started a session on the first day, from a second that changes, how many viewed a page on each later one. */
    static Question retention(int round) {
        String since = since(round);
        String days = IntStream.rangeClosed(2, 7)
                .mapToObj(day -> ", event = 'view' AND toDate(ts) = '2026-03-0" + day + "'")
                .collect(joining());
        return new Question(
                "SELECT arrayJoin(sumForEach(days)) FROM (SELECT retention(event = 'session_start' AND toDate(ts) = '2026-03-01' AND ts >= '%s'%s) AS days FROM %s WHERE event IN ('session_start', 'view') GROUP BY user_id)"
                        .formatted(since, days, TABLE),
                "SELECT users FROM %s_retention(first = $$event = 'session_start'$$, later = $$event = 'view'$$, periods = 6, cohorts = 'recurring', since = '%s', until = '2026-03-02')"
                        .formatted(TABLE, since),
                rows -> rows);
    }

    /** The triangle of each user's first day with a session, and their later days with a view. */
    static Question cohorts(int round) {
        String since = since(round);
        return new Question(
                """
                SELECT first, day - first AS period, count()
                FROM (
                    SELECT minIf(ts, event = 'session_start') AS start, toDate(start) AS first,
                        groupUniqArrayIf(toDate(ts), event = 'view') AS days
                    FROM %s WHERE event IN ('session_start', 'view') GROUP BY user_id HAVING start >= '%s')
                ARRAY JOIN arrayPushFront(arrayFilter(own -> own > first AND own <= first + 7, days), first) AS day
                GROUP BY first, period""".formatted(TABLE, since),
                "SELECT toDate(cohort), period, users FROM %s_retention(first = $$event = 'session_start'$$, later = $$event = 'view'$$, since = '%s') WHERE users > 0"
                        .formatted(TABLE, since),
                rows -> rows);
    }

    /** The first five events from the first search of each visit. */
    static Question paths(int round) {
        return new Question(
                edges(enginePaths(round)),
                "SELECT step, source, target, visits FROM %s_paths(start = 'search', depth = 5, gap_seconds = %d)"
                        .formatted(TABLE, 1800 + round),
                rows -> rows);
    }

    /** Only the counts are compared, since equally common paths may come in any order. */
    static Question topPaths(int round) {
        return new Question(
                "SELECT count() AS visits FROM (%s) GROUP BY path ORDER BY visits DESC LIMIT 100"
                        .formatted(enginePaths(round)),
                "SELECT visits FROM %s_top_paths(start = 'search', depth = 5, gap_seconds = %d)"
                        .formatted(TABLE, 1800 + round),
                rows -> rows);
    }

    /** By the function that needs no dataset. */
    static Question pathsUdf(int round) {
        return new Question(
                paths(round).engineSql,
                edges(
                        "SELECT arrayJoin(sluicePaths(groupArray((ts, event)), map('start', 'search', 'gap_seconds', '%d'))) AS path FROM %s GROUP BY user_id"
                                .formatted(1800 + round, TABLE)),
                rows -> rows);
    }

    /** Payments, their users and their sum, by day and platform. */
    static Question sums(int round) {
        return new Question(
                "SELECT platform, toDate(ts) AS day, count(), uniqExact(user_id), toFloat64(sum(duration_ms)) FROM %s WHERE event = 'order_pay' AND ts >= '%s' GROUP BY platform, day"
                        .formatted(TABLE, since(round)),
                "SELECT segment, toDate(bucket), events, users, sum FROM %s_trend(by = 'platform', value = 'duration_ms', filter = $$event = 'order_pay'$$, since = '%s')"
                        .formatted(TABLE, since(round)),
                rows -> rows);
    }

    /** Views and their distinct users by hour. */
    static Question trend(int round) {
        String since = since(round);
        return new Question(
                "SELECT toStartOfHour(ts) AS hour, count(), uniqExact(user_id) FROM %s WHERE event = 'view' AND ts >= '%s' GROUP BY hour"
                        .formatted(TABLE, since),
                "SELECT toDateTime(bucket), events, users FROM %s_trend(unit = 'hour', filter = $$event = 'view'$$, since = '%s')"
                        .formatted(TABLE, since),
                rows -> rows);
    }

    /** The four steps with their times to convert, which the engine cannot give: it only counts. */
    static Question timed(int round) {
        return funnel(CHECKOUT, 3600 + round, ", timing = 'previous'");
    }

    /** The four steps for each value of a column. */
    static Question by(String column, int round) {
        return new Question(
                levels(column + ", ", windowFunnel(3600 + round, "", conditions(CHECKOUT)), only(CHECKOUT)),
                funnelView(conditions(CHECKOUT), 3600 + round, ", by = " + Sql.literal(column)),
                Question::accumulate);
    }

    /** The four steps on one page. */
    static Question hold(int round) {
        return new Question(
                "SELECT best, count() FROM (SELECT max(level) AS best FROM (SELECT user_id, %s AS level FROM %s WHERE %s GROUP BY page, user_id) GROUP BY user_id) WHERE best > 0 GROUP BY best"
                        .formatted(windowFunnel(3600 + round, "", conditions(CHECKOUT)), TABLE, only(CHECKOUT)),
                funnelView(conditions(CHECKOUT), 3600 + round, ", hold = 'page'"),
                Question::accumulate);
    }

    /** Two steps, for which the engine can try both orders. */
    static Question anyOrder(int round) {
        List<String> events = List.of("like", "share");
        return new Question(
                levels(
                        "",
                        "greatest(%s, %s)"
                                .formatted(
                                        windowFunnel(3600 + round, "", conditions(events)),
                                        windowFunnel(3600 + round, "", conditions(events.reversed()))),
                        only(events)),
                funnelView(conditions(events), 3600 + round, ", any_order = true"),
                Question::accumulate);
    }

    /** The four steps with an option that the engine lacks, beside its plain funnel. */
    static Question beyondEngine(String option, int round) {
        return new Question(
                checkout(round).engineSql, funnelView(conditions(CHECKOUT), 3600 + round, ", " + option), null);
    }

    /** Who completed the four steps. */
    static Question users(int round) {
        return new Question(
                "SELECT user_id FROM %s WHERE %s GROUP BY user_id HAVING %s = 4"
                        .formatted(TABLE, only(CHECKOUT), windowFunnel(3600 + round, "", conditions(CHECKOUT))),
                "SELECT user FROM %s_funnel_users(steps = %s, window_seconds = %d, step = 4)"
                        .formatted(TABLE, Sql.literals(conditions(CHECKOUT)), 3600 + round),
                rows -> rows);
    }

    /** The four steps by the function that needs no dataset. */
    static Question udf(int round) {
        String level = "sluiceFunnel(groupArray((ts, [%s])), %d, map())"
                .formatted(String.join(", ", conditions(CHECKOUT)), 3600 + round);
        return new Question(checkout(round).engineSql, levels("", level, only(CHECKOUT)), rows -> rows);
    }

    private static Question funnel(List<String> events, long window, String more) {
        return new Question(
                levels("", windowFunnel(window, "", conditions(events)), only(events)),
                funnelView(conditions(events), window, more),
                Question::accumulate);
    }

    private static String windowFunnel(long seconds, String modes, List<String> steps) {
        return "windowFunnel(%d%s%s)(%s, %s)".formatted(seconds, TICKS, modes, TIME, String.join(", ", steps));
    }

    private static String enginePaths(int round) {
        return """
                SELECT arraySlice(names, indexOf(names, 'search'), 5) AS path
                FROM (SELECT arraySort(groupArray((%s, event))) AS timeline FROM %s GROUP BY app_id, user_id)
                ARRAY JOIN arraySplit((name, gap) -> gap > %d%s, timeline.2, arrayDifference(timeline.1)) AS names
                WHERE has(names, 'search') SETTINGS optimize_aggregation_in_order = 1""".formatted(TIME, TABLE, 1800 + round, TICKS);
    }

    private static String edges(String paths) {
        return "SELECT step, path[step] AS source, path[step + 1] AS target, count() FROM (%s) ARRAY JOIN range(1, length(path)) AS step GROUP BY step, source, target"
                .formatted(paths);
    }

    private static String since(int round) {
        return "2026-03-01 00:%02d:%02d".formatted(round / 60 % 60, round % 60);
    }

    private static String only(List<String> events) {
        return "event IN " + Sql.literals(events);
    }

    private static String levels(String segment, String level, String filter) {
        return "SELECT %slevel, count() FROM (SELECT %1$s%s AS level FROM %s WHERE %s GROUP BY %1$suser_id) WHERE level > 0 GROUP BY %1$slevel"
                .formatted(segment, level, TABLE, filter);
    }

    private static String funnelView(List<String> steps, long window, String more) {
        return "SELECT segment, step, users FROM %s_funnel(steps = %s, window_seconds = %d%s) WHERE users > 0"
                .formatted(TABLE, Sql.literals(steps), window, more);
    }

    private static List<String> conditions(List<String> events) {
        return events.stream().map(event -> "event = " + Sql.literal(event)).toList();
    }

    /** From the users whose level is exactly a step to those who reached it. */
    private static List<List<String>> accumulate(List<List<String>> levels) {
        Map<List<String>, Long> users = new LinkedHashMap<>();
        for (List<String> row : levels) {
            for (int step = 1; step <= Integer.parseInt(row.get(row.size() - 2)); step++) {
                users.merge(
                        List.of(row.size() > 2 ? row.get(0) : "", Integer.toString(step)),
                        Long.parseLong(row.getLast()),
                        Long::sum);
            }
        }
        return users.entrySet().stream()
                .map(step -> List.of(
                        step.getKey().get(0),
                        step.getKey().get(1),
                        step.getValue().toString()))
                .toList();
    }
}
