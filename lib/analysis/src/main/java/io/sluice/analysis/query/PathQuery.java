package io.sluice.analysis.query;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.scan.Paths;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Totals;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The edges of paths, or with the argument {@code paths} the commonest whole ones. */
public record PathQuery(Arguments arguments, Calendar calendar) implements Query {
    private static final String OTHER = "other";

    /** The labels of the nodes that stand for the analysis' conditions. */
    public List<String> anchors() {
        return Stream.of("start", "goal")
                .filter(arguments::has)
                .map(name -> Field.text(arguments.text(name)))
                .toList();
    }

    @Override
    public Paths analysis(Span data, int keys) {
        if (anchors().isEmpty()) {
            throw new AnalysisException("give the argument start, goal or both");
        }
        return new Paths(
                keys,
                arguments.integer("depth", 2, Paths.MAX_DEPTH),
                arguments.ticks("gap_seconds", calendar.scale()),
                !arguments.has("goal")
                        ? Paths.Direction.FORWARD
                        : arguments.has("start") ? Paths.Direction.BETWEEN : Paths.Direction.BACKWARD,
                arguments.flag("collapse"),
                arguments.has("paths"),
                calendar.span(arguments));
    }

    @Override
    public Stream<List<@Nullable Object>> rows(Totals totals) {
        double paths = (double) totals.get(new Totals.Key(List.of(), 0, 0)).count;
        List<Totals.Row> counted = fold(totals.unordered().stream()
                .filter(row -> !row.key().labels().isEmpty())
                .toList());
        Stream<Totals.Row> sorted = counted.stream()
                .sorted(Comparator.<Totals.Row>comparingInt(row -> row.key().step())
                        .thenComparingLong(row -> -row.measure().count)
                        .thenComparing(Totals.Row::key, Totals.Key.ORDER));
        if (arguments.has("paths")) {
            return sorted.limit(arguments.integer("paths", 1, Totals.MAX_ROWS))
                    .map(row -> Arrays.asList(
                            Field.joined(row.key().labels(), " > "),
                            row.key().labels(),
                            row.measure().count,
                            row.measure().count / paths));
        }
        return sorted.map(row -> Arrays.asList(
                row.key().step(),
                Field.joined(row.key().labels().subList(0, 1), ""),
                Field.joined(row.key().labels().subList(1, 2), ""),
                row.measure().count,
                row.measure().count / paths));
    }

    /** A node weighs as much as the visits of the rows that name it. The anchors are always kept. */
    private List<Totals.Row> fold(List<Totals.Row> rows) {
        if (!arguments.has("max_nodes")) {
            return rows;
        }
        Map<String, Long> weights = new TreeMap<>();
        rows.forEach(row -> row.key().labels().forEach(label -> weights.merge(label, row.measure().count, Long::sum)));
        anchors().forEach(anchor -> weights.put(anchor, Long.MAX_VALUE));
        Set<String> kept = weights.entrySet().stream()
                .sorted(Comparator.comparingLong(node -> -node.getValue()))
                .limit(arguments.integer("max_nodes", anchors().size(), Totals.MAX_ROWS))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        Totals folded = new Totals();
        for (Totals.Row row : rows) {
            List<String> labels = row.key().labels().stream()
                    .map(label -> kept.contains(label) ? label : OTHER)
                    .toList();
            folded.add(new Totals.Key(labels, 0, row.key().step()), row.measure());
        }
        return folded.unordered();
    }
}
