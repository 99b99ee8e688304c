package io.sluice.analysis.query;

import static io.sluice.analysis.query.Argument.expressions;
import static io.sluice.analysis.query.Argument.optional;
import static io.sluice.analysis.query.Argument.required;
import static io.sluice.analysis.query.Field.Type.COUNT;
import static io.sluice.analysis.query.Field.Type.LABELS;
import static io.sluice.analysis.query.Field.Type.NUMBER;
import static io.sluice.analysis.query.Field.Type.OPTIONAL_TIME;
import static io.sluice.analysis.query.Field.Type.STEP;
import static io.sluice.analysis.query.Field.Type.TEXT;
import static io.sluice.analysis.query.Field.Type.TIME;
import static io.sluice.analysis.query.Field.Type.USER;

import java.util.List;
import java.util.stream.Stream;

/** The questions that a dataset answers. */
public enum View {
    FUNNEL,
    FUNNEL_USERS,
    RETENTION,
    PATHS,
    TOP_PATHS,
    TREND;

    private static final Argument BY =
            expressions("by", "Columns, or expressions over one column each, to break the result down by.");
    private static final Argument UNIT = optional("unit", "day", "hour, day, week or month.");

    private static final List<Argument> COMMON = List.of(
            optional("filter", "", "A condition that drops rows, like WHERE."),
            optional(
                    "audience",
                    "",
                    "Only this saved audience's users. Several, with commas between, are answered side by side."),
            optional("since", "", "The first time that counts."),
            optional("until", "", "The first time that no longer counts."),
            optional("time_zone", "", "For dates. By default the time column's, or else the session's."));

    private static final List<Argument> FUNNELS = List.of(
            new Argument("steps", Argument.Kind.ARRAY, true, "", "A condition for each step."),
            required("window_seconds", "The longest time from the first step to the last."),
            BY,
            optional("mode", "", "Modes of windowFunnel, with commas between."),
            optional("step_windows", "", "For each step after the first, the most seconds since the one before."),
            expressions(
                    "exclusions",
                    "A condition that may not hold between two steps: one for all gaps, or one for each with 0 for none."),
            optional("any_order", "false", "Whether the steps may come in any order."),
            optional("optional_steps", "", "The numbers of the steps that may be left out."),
            expressions("hold", "Columns that must be the same in all steps."),
            optional("entry_unit", "", "hour, day, week or month: a funnel of its own for each, by its first step."));

    private static final List<Argument> WALKS = List.of(
            optional("start", "", "The node at which paths start."),
            optional("goal", "", "The node at which paths end. Give start, goal or both."),
            optional("node", "", "The column or expression that names a node. By default the event column."),
            optional("depth", "5", "The most nodes in a path."),
            optional("gap_seconds", "1800", "A longer pause ends a visit."),
            optional("collapse", "false", "Whether a node that repeats counts once."),
            optional("max_nodes", "", "Folds all but so many of the commonest nodes into 'other'."));

    public List<Argument> arguments() {
        List<Argument> own = switch (this) {
            case FUNNEL ->
                plus(
                        FUNNELS,
                        optional(
                                "timing",
                                "none",
                                "previous or first: the step from which to measure the time to each."));
            case FUNNEL_USERS ->
                plus(
                        FUNNELS,
                        required("step", "The step's number."),
                        optional(
                                "outcome",
                                "reached",
                                "reached, or dropped for those who got only as far as the step before."));
            case RETENTION ->
                List.of(
                        required("first", "The condition that puts a user in a cohort."),
                        optional("later", "", "The condition that counts as a return. By default the same."),
                        UNIT,
                        optional("periods", "7", "How many periods follow the cohort's own."),
                        optional(
                                "cohorts",
                                "first_time",
                                "first_time, or recurring for a cohort in every period that meets first."),
                        optional("returns", "on", "on, or on_or_after."),
                        BY);
            case PATHS -> WALKS;
            case TOP_PATHS -> plus(WALKS, optional("paths", "100", "How many of the commonest paths to list."));
            case TREND ->
                List.of(
                        UNIT,
                        BY,
                        optional(
                                "value",
                                "",
                                "A numeric column, or an expression over one, for sum, min, max and mean."));
        };
        return plus(own, COMMON.toArray(Argument[]::new));
    }

    public List<Field> fields() {
        return switch (this) {
            case FUNNEL ->
                segmented(
                        new Field("entry", OPTIONAL_TIME),
                        new Field("step", STEP),
                        new Field("label", TEXT),
                        new Field("users", COUNT),
                        new Field("rate", NUMBER),
                        new Field("step_rate", NUMBER),
                        new Field("mean_seconds", NUMBER),
                        new Field("median_seconds", NUMBER),
                        new Field("p90_seconds", NUMBER));
            case FUNNEL_USERS ->
                segmented(new Field("entry", OPTIONAL_TIME), new Field("user", USER), new Field("level", STEP));
            case RETENTION ->
                segmented(
                        new Field("cohort", TIME),
                        new Field("period", STEP),
                        new Field("users", COUNT),
                        new Field("rate", NUMBER));
            case PATHS ->
                List.of(
                        new Field("step", STEP),
                        new Field("source", TEXT),
                        new Field("target", TEXT),
                        new Field("visits", COUNT),
                        new Field("rate", NUMBER));
            case TOP_PATHS ->
                List.of(
                        new Field("label", TEXT),
                        new Field("path", LABELS),
                        new Field("visits", COUNT),
                        new Field("rate", NUMBER));
            case TREND ->
                segmented(
                        new Field("bucket", TIME),
                        new Field("events", COUNT),
                        new Field("users", COUNT),
                        new Field("sum", NUMBER),
                        new Field("min", NUMBER),
                        new Field("max", NUMBER),
                        new Field("mean", NUMBER));
        };
    }

    public Query query(Arguments arguments, Calendar calendar) {
        return switch (this) {
            case FUNNEL, FUNNEL_USERS -> new FunnelQuery(arguments, calendar);
            case RETENTION -> new RetentionQuery(arguments, calendar);
            case PATHS, TOP_PATHS -> new PathQuery(arguments, calendar);
            case TREND -> new TrendQuery(arguments, calendar);
        };
    }

    private static List<Field> segmented(Field... own) {
        return Stream.of(
                        List.of(new Field("segment", TEXT)), List.of(own), List.of(new Field("segment_values", LABELS)))
                .flatMap(List::stream)
                .toList();
    }

    private static List<Argument> plus(List<Argument> first, Argument... more) {
        return Stream.concat(first.stream(), Stream.of(more)).toList();
    }
}
