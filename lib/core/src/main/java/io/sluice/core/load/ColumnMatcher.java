package io.sluice.core.load;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Matches an input's names to a table's columns: exactly if it can, else ignoring letter case and outer spaces. */
public final class ColumnMatcher {
    private final List<String> names;
    private final Map<String, Integer> exact = new HashMap<>();
    private final Map<String, List<Integer>> folded = new HashMap<>();

    public ColumnMatcher(List<String> columnNames) {
        this.names = columnNames;
        for (int i = 0; i < names.size(); i++) {
            exact.put(names.get(i), i);
            folded.computeIfAbsent(fold(names.get(i)), name -> new ArrayList<>())
                    .add(i);
        }
    }

    /** The column's position, or -1. */
    public int find(String inputName) {
        Integer column = exact.get(inputName);
        if (column != null) {
            return column;
        }
        List<Integer> candidates = folded.getOrDefault(fold(inputName), List.of());
        return candidates.size() == 1 ? candidates.get(0) : -1;
    }

    public int require(String inputName) {
        int column = find(inputName);
        if (column < 0) {
            throw new SluiceException("the input has the column " + Sql.literal(inputName) + ", but the table's are "
                    + String.join(", ", names));
        }
        return column;
    }

    /** For each of the table's columns, the position of its input, or -1. */
    public int[] sources(List<String> inputNames) {
        int[] sources = new int[names.size()];
        Arrays.fill(sources, -1);
        for (int input = 0; input < inputNames.size(); input++) {
            int column = require(inputNames.get(input));
            if (sources[column] >= 0) {
                throw twice(column);
            }
            sources[column] = input;
        }
        return sources;
    }

    public SluiceException twice(int column) {
        return new SluiceException("the input has the column " + names.get(column) + " twice");
    }

    private static String fold(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }
}
