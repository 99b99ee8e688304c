package io.sluice.analysis.scan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.AnalysisException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A result that adds up over sets of users that share none: threads, pieces of a table, and shards. */
public final class Totals {
    public static final int MAX_ROWS = 5_000_000;

    /**
     * @param labels each character stands for a byte, since a String in ClickHouse need not be text
     * @param bucket the first tick of an hour, a day and so on, or 0
     */
    public record Key(List<String> labels, long bucket, int step) {
        /** The label of NULL, which no bytes can give. */
        public static final String NULL = "\u2400";

        public static final Comparator<Key> ORDER = Comparator.comparing(Key::labels, Key::compare)
                .thenComparingLong(Key::bucket)
                .thenComparingInt(Key::step);

        public Key at(int otherStep) {
            return new Key(labels, bucket, otherStep);
        }

        private static int compare(List<String> left, List<String> right) {
            for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
                int order = left.get(i).compareTo(right.get(i));
                if (order != 0) {
                    return order;
                }
            }
            return left.size() - right.size();
        }
    }

    public record Row(Key key, Measure measure) {}

    private final Map<Key, Measure> measures = new HashMap<>();

    public static void checkSize(long rows) {
        if (rows > MAX_ROWS) {
            throw new AnalysisException("the result has over " + MAX_ROWS
                    + " rows; use a filter, a longer unit or a column with fewer values");
        }
    }

    /** Takes the measure over. */
    public void add(Key key, Measure measure) {
        measures.merge(key, measure, Measure::add);
        checkSize(measures.size());
    }

    public Totals addAll(Totals other) {
        other.measures.forEach(this::add);
        return this;
    }

    /** An empty measure if there is none. */
    public Measure get(Key key) {
        return requireNonNullElse(measures.get(key), new Measure());
    }

    public List<Row> unordered() {
        return measures.entrySet().stream()
                .map(entry -> new Row(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** In the order of their keys. */
    public List<Row> rows() {
        return unordered().stream()
                .sorted(Comparator.comparing(Row::key, Key.ORDER))
                .toList();
    }

    /** Equal for equal results. */
    @Override
    public String toString() {
        return rows().stream()
                .map(row -> row.key.labels + " " + row.key.bucket + " " + row.key.step + ": " + row.measure)
                .collect(joining("\n"));
    }
}
