package io.sluice.offload.engine;

import io.sluice.analysis.scan.Keys;
import io.sluice.analysis.scan.Totals;
import io.sluice.offload.store.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Numbers the combinations of some dimensions' labels. */
public final class Grouping {
    public static final Grouping NONE = new Grouping(List.of());

    private final List<Dimension> dimensions;
    /** Whether every combination has a number. If not, those that occur are numbered as they come. */
    private final boolean dense;

    private final Map<List<String>, Integer> numbers = new ConcurrentHashMap<>();
    private final List<List<String>> numbered = new ArrayList<>();

    public Grouping(List<Dimension> dimensions) {
        this.dimensions = dimensions;
        dense = dimensions.stream()
                        .mapToDouble(dimension -> dimension.labels().size())
                        .reduce(1, (a, b) -> a * b)
                <= Integer.MAX_VALUE;
    }

    public List<Dimension> dimensions() {
        return dimensions;
    }

    Keys keys(Segment segment) {
        List<Keys> parts =
                dimensions.stream().map(dimension -> dimension.keys(segment)).toList();
        if (parts.size() <= 1) {
            return parts.isEmpty() ? Keys.NONE : parts.get(0);
        }
        return new Keys(
                row -> dense ? position(parts, row) : number(parts, row),
                parts.stream().allMatch(Keys::constantPerUser));
    }

    public List<String> labels(int key) {
        if (!dense) {
            synchronized (numbered) {
                return numbered.get(key);
            }
        }
        String[] labels = new String[dimensions.size()];
        for (int i = labels.length - 1, left = key; i >= 0; i--) {
            List<String> own = dimensions.get(i).labels();
            labels[i] = own.get(left % own.size());
            left /= own.size();
        }
        return List.of(labels);
    }

    private int position(List<Keys> parts, int row) {
        int key = 0;
        for (int i = 0; i < parts.size(); i++) {
            key = key * dimensions.get(i).labels().size() + parts.get(i).of(row);
        }
        return key;
    }

    private int number(List<Keys> parts, int row) {
        List<String> labels = IntStream.range(0, parts.size())
                .mapToObj(i -> dimensions.get(i).labels().get(parts.get(i).of(row)))
                .toList();
        return numbers.computeIfAbsent(labels, fresh -> {
            synchronized (numbered) {
                Totals.checkSize(numbered.size());
                numbered.add(fresh);
                return numbered.size() - 1;
            }
        });
    }
}
