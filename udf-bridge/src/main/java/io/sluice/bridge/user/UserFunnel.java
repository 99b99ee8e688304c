package io.sluice.bridge.user;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.query.Arguments;
import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.query.FunnelQuery;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Funnel;
import io.sluice.analysis.scan.Keys;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Totals;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A user's level, or the seconds from the first step to each. Here an exclusion is the number of a condition after the steps'. */
public final class UserFunnel {
    public static final int MAX_CONDITIONS = 2 * Funnel.MAX_STEPS - 1;

    /**
     * @param met a bit for each of an event's {@code width} conditions
     * @param held a number for each event's value of the property to hold constant, if there is one
     */
    public record Events(long[] ticks, long[] met, int width, int @Nullable [] held) {}

    /** @param conditions for each of the funnel's, its place among an event's */
    private record Parsed(List<Object> source, Funnel funnel, int[] conditions) {}

    private final Calendar calendar;
    private volatile @Nullable Parsed last;

    public UserFunnel(Calendar calendar) {
        this.calendar = calendar;
    }

    public int level(Events events, Map<String, List<String>> options) {
        return scan(events, parsed(events, options, false)).unordered().stream()
                .mapToInt(row -> row.key().step() + 1)
                .max()
                .orElse(0);
    }

    /** NaN for a step that was not reached. */
    public double[] seconds(Events events, Map<String, List<String>> options) {
        Parsed parsed = parsed(events, options, true);
        Totals totals = scan(events, parsed);
        double perSecond = (double) Calendar.ticksPerSecond(calendar.scale());
        return IntStream.range(0, parsed.funnel.steps())
                .mapToObj(step -> totals.get(new Totals.Key(List.of(), 0, step)))
                .mapToDouble(measure -> measure.count == 0
                        ? Double.NaN
                        : measure.durations == null
                                ? 0
                                : measure.durations.keySet().iterator().next() / perSecond)
                .toArray();
    }

    private static Totals scan(Events events, Parsed parsed) {
        int[] order = UserRows.order(events.ticks, event -> 0);
        int[] held = events.held;
        return UserRows.of(
                        events.ticks,
                        order,
                        condition -> event -> (events.met[event] >>> parsed.conditions[condition] & 1) != 0,
                        Keys.NONE,
                        held == null ? Keys.NONE : new Keys(row -> held[order[row]], false))
                .scan(parsed.funnel, key -> List.of());
    }

    private Parsed parsed(Events events, Map<String, List<String>> options, boolean timed) {
        List<Object> source = List.of(options, events.width, events.held != null, timed);
        Parsed known = last;
        if (known != null && known.source.equals(source)) {
            return known;
        }
        if (options.containsKey("hold")) {
            throw new AnalysisException("there is no argument hold");
        }
        List<Integer> exclusions = new Arguments(options).integers("exclusions", 0, events.width);
        int steps = exclusions.stream()
                .filter(number -> number > 0)
                .mapToInt(number -> number - 1)
                .min()
                .orElse(events.width);
        Map<String, List<String>> given = new HashMap<>(options);
        given.put(
                "steps",
                IntStream.rangeClosed(1, steps).mapToObj(Integer::toString).toList());
        given.put("exclusions", exclusions.stream().map(Object::toString).toList());
        given.put("timing", List.of(timed ? "first" : "none"));
        given.put("hold", events.held == null ? List.of() : List.of("held"));
        FunnelQuery query = new FunnelQuery(UserRows.arguments(View.FUNNEL, given), calendar);
        Parsed fresh = new Parsed(
                source,
                query.analysis(Span.ALWAYS, 0),
                query.conditions().stream()
                        .mapToInt(number -> Integer.parseInt(number) - 1)
                        .toArray());
        last = fresh;
        return fresh;
    }
}
