package io.sluice.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.analysis.Argument.Use;
import java.util.List;
import java.util.Map;

/**
 * How many users did the steps in order, the last at most the window after the first.
 *
 * @param steps conditions in ClickHouse's SQL
 * @param filter a condition that rows must meet, or empty
 */
public record FunnelQuery(List<String> steps, long windowSeconds, String filter) {
    public static final int MAX_STEPS = 32;

    public static final List<Argument> ARGUMENTS = List.of(
            new Argument("steps", true, Use.REQUIRED),
            new Argument("window_seconds", false, Use.REQUIRED),
            new Argument("filter", false, Use.OPTIONAL),
            new Argument("since", false, Use.NOT_YET),
            new Argument("until", false, Use.NOT_YET),
            new Argument("by", false, Use.NOT_YET),
            new Argument("mode", false, Use.NOT_YET));

    public FunnelQuery {
        if (steps.isEmpty() || steps.size() > MAX_STEPS) {
            throw new IllegalArgumentException("a funnel has 1 to " + MAX_STEPS + " steps, not " + steps.size());
        }
    }

    /** @throws IllegalArgumentException with a message for the caller */
    public static FunnelQuery of(Map<String, List<String>> arguments) {
        Argument.check(ARGUMENTS, arguments);
        String window = requireNonNull(arguments.get("window_seconds")).get(0);
        if (!window.matches("\\d{1,18}")) {
            throw new IllegalArgumentException("window_seconds must be a whole number from 0 up, not " + window);
        }
        return new FunnelQuery(
                requireNonNull(arguments.get("steps")),
                Long.parseLong(window),
                String.join("", arguments.getOrDefault("filter", List.of())).strip());
    }
}
