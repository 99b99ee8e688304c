package io.sluice.cli.report;

import static java.util.stream.Collectors.joining;

import io.sluice.bridge.Datasets;
import io.sluice.command.Units;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A funnel, retention and paths, asked of a dataset's views.
 *
 * @param views the table's name, with a tenant's after it if there is one
 * @param common arguments for every view, such as {@code filter}
 * @param start the event at which paths start; empty for no paths
 */
public record AnalysisReport(
        ClickHouse entry,
        TableName views,
        List<String> steps,
        Duration window,
        String unit,
        int periods,
        String start,
        Map<String, String> common) {
    private static final int MAX_COHORTS = 60;
    private static final int MAX_NODES = 9;

    public Page page() {
        if (entry.query("SELECT 1 FROM system.tables WHERE "
                        + new TableName(views.database(), views.table() + "_funnel").matches("name"))
                .isEmpty()) {
            throw new SluiceException(
                    views + " is not a dataset, or this user may not read its views; see `sluice dataset list`");
        }
        try {
            return ask();
        } catch (ClickHouseException e) {
            throw Datasets.sidecarsOwn(e).orElse(e);
        }
    }

    private Page ask() {
        List<Page.Section> sections = new ArrayList<>(List.of(
                section(
                        "funnel",
                        "Funnel",
                        "Users who took each step within " + Units.time(window) + " of the first",
                        List.of("step", "label", "users", "rate", "step_rate", "median_seconds"),
                        view(
                                        "funnel",
                                        "steps = %s, window_seconds = %d, timing = 'previous'"
                                                .formatted(Sql.literals(steps), window.toSeconds()))
                                + " ORDER BY step"),
                section(
                        "retention",
                        "Retention",
                        "By the %s of a user's first %s, who did so again".formatted(unit, steps.getFirst()),
                        List.of("cohort", "period", "users", "rate"),
                        view(
                                        "retention",
                                        "first = %s, unit = %s, periods = %d"
                                                .formatted(Sql.literal(steps.getFirst()), Sql.literal(unit), periods))
                                + " QUALIFY dense_rank() OVER (ORDER BY cohort DESC) <= " + MAX_COHORTS
                                + " ORDER BY cohort, period")));
        if (!start.isEmpty()) {
            sections.add(section(
                    "paths",
                    "Paths",
                    "Where visits went after " + start,
                    List.of("step", "source", "target", "visits"),
                    view("paths", "start = %s, depth = 4, max_nodes = %d".formatted(Sql.literal(start), MAX_NODES))
                            + " ORDER BY step, visits DESC"));
        }
        return new Page(
                views.toString(),
                common.entrySet().stream()
                        .map(argument -> argument.getKey() + ": " + argument.getValue())
                        .collect(joining(" · ")),
                sections);
    }

    private Page.Section section(String chart, String title, String note, List<String> columns, String from) {
        return new Page.Section(
                chart,
                title,
                note,
                columns,
                entry
                        .query(columns.stream()
                                .map(column -> "ifNull(toString(" + column + "), '')")
                                .collect(joining(", ", "SELECT ", " FROM " + from)))
                        .stream()
                        .map(ResultRow::cells)
                        .toList());
    }

    private String view(String suffix, String arguments) {
        return new TableName(views.database(), views.table() + "_" + suffix).sql()
                + common.entrySet().stream()
                        .map(argument -> ", " + argument.getKey() + " = " + Sql.literal(argument.getValue()))
                        .collect(joining("", "(" + arguments, ")"));
    }
}
