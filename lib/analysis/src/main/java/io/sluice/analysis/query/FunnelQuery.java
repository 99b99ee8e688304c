package io.sluice.analysis.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.scan.Funnel;
import io.sluice.analysis.scan.Measure;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Totals;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The funnel's counts, or with the argument {@code step} its users. */
public record FunnelQuery(Arguments arguments, Calendar calendar) implements Query {
    private enum Outcome {
        REACHED,
        DROPPED
    }

    @Override
    public List<String> conditions() {
        return Stream.concat(steps().stream(), exclusions().stream().filter(FunnelQuery::excludes))
                .toList();
    }

    @Override
    public Funnel analysis(Span data, int keys) {
        int steps = steps().size();
        if (steps > Funnel.MAX_STEPS) {
            throw new AnalysisException("a funnel has 1 to " + Funnel.MAX_STEPS + " steps, not " + steps);
        }
        Set<Funnel.Mode> modes = Funnel.Mode.parse(arguments.items("mode").collect(joining(",")));
        Funnel.Options options = options();
        if (!options.equals(Funnel.Options.NONE)
                && !Set.of(Funnel.Mode.STRICT_INCREASE).containsAll(modes)) {
            throw new AnalysisException(
                    "step_windows, exclusions, any_order, optional_steps and hold combine with no mode but strict_increase");
        }
        if (options.anyOrder()
                && steps > Funnel.MAX_PERMUTED_STEPS
                && !(modes.isEmpty() && options.gapTicks().isEmpty() && options.excludingGaps() == 0)) {
            throw new AnalysisException("any_order with step_windows, exclusions or strict_increase takes at most "
                    + Funnel.MAX_PERMUTED_STEPS + " steps");
        }
        Span span = calendar.span(arguments);
        Funnel.Detail detail = new Funnel.Detail(
                arguments.has("entry_unit")
                        ? calendar.buckets(arguments.choice("entry_unit", Calendar.Unit.class), data.intersect(span))
                        : null,
                arguments.has("timing") ? arguments.choice("timing", Funnel.Timing.class) : Funnel.Timing.NONE,
                arguments.has("step") ? listing() : null);
        return new Funnel(steps, arguments.ticks("window_seconds", calendar.scale()), modes, span, options, detail);
    }

    @Override
    public Stream<List<@Nullable Object>> rows(Totals totals) {
        List<Totals.Row> counted = totals.rows();
        if (arguments.has("step")) {
            return counted.stream()
                    .flatMap(row -> requireNonNull(row.measure().members).stream()
                            .map(user -> Query.row(
                                    row.key().labels(),
                                    entry(row.key()),
                                    user,
                                    row.key().step() + 1)));
        }
        Stream<Totals.Key> funnels = arguments.has("by") || arguments.has("entry_unit")
                ? counted.stream().map(Totals.Row::key).filter(key -> key.step() == 0)
                : Stream.of(new Totals.Key(List.of(), 0, 0));
        Funnel.Options options = options();
        return funnels.flatMap(
                first -> IntStream.range(0, steps().size()).mapToObj(step -> row(totals, first, step, options)));
    }

    private List<@Nullable Object> row(Totals totals, Totals.Key first, int step, Funnel.Options options) {
        int before = Math.max(0, step - 1);
        while (!options.anyOrder() && (options.optionalSteps() >>> before & 1) != 0) {
            before--;
        }
        Measure own = totals.get(first.at(step));
        Durations durations =
                Durations.of(requireNonNullElse(own.durations, Map.of()), Calendar.ticksPerSecond(calendar.scale()));
        return Query.row(
                first.labels(),
                entry(first),
                step + 1,
                options.anyOrder() ? (step + 1) + " of the steps" : Field.text(steps().get(step)),
                own.count,
                Field.ratio((double) own.count, (double) totals.get(first).count),
                Field.ratio((double) own.count, (double) totals.get(first.at(before)).count),
                durations.mean(),
                durations.quantile(0.5),
                durations.quantile(0.9));
    }

    private @Nullable Long entry(Totals.Key key) {
        return arguments.has("entry_unit") ? key.bucket() / Calendar.ticksPerSecond(calendar.scale()) : null;
    }

    private Funnel.Listing listing() {
        boolean dropped = arguments.choice("outcome", Outcome.class) == Outcome.DROPPED;
        return new Funnel.Listing(arguments.integer("step", dropped ? 2 : 1, steps().size()) - 1, dropped);
    }

    private Funnel.Options options() {
        List<String> exclusions = exclusions();
        return new Funnel.Options(
                forEachGap("step_windows", arguments.tickList("step_windows", calendar.scale())),
                IntStream.range(0, exclusions.size())
                        .filter(gap -> excludes(exclusions.get(gap)))
                        .reduce(0, (bits, gap) -> bits | 1 << gap),
                arguments.integers("optional_steps", 2, steps().size()).stream()
                        .reduce(0, (bits, step) -> bits | 1 << (step - 1)),
                arguments.flag("any_order"),
                arguments.has("hold"));
    }

    private List<String> steps() {
        return arguments.list("steps");
    }

    private List<String> exclusions() {
        return forEachGap("exclusions", arguments.list("exclusions"));
    }

    private static boolean excludes(String condition) {
        return !condition.strip().equals("0");
    }

    private <T> List<T> forEachGap(String name, List<T> given) {
        int gaps = steps().size() - 1;
        if (given.size() > 1 && given.size() != gaps) {
            throw new AnalysisException(name + " needs one value, or one for each of the " + gaps
                    + " gaps between the steps, not " + given.size());
        }
        return given.size() == 1 ? Collections.nCopies(gaps, given.get(0)) : given;
    }
}
