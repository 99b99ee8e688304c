package io.sluice.core.load;

import io.sluice.core.SluiceException;
import io.sluice.core.plan.ColumnNames;
import io.sluice.core.sql.Sql;
import io.sluice.core.table.ColumnDefinition;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Matches an input's names to a table's columns: exactly if it can, else ignoring letter case and outer spaces. */
public final class ColumnMatcher {
    /** In place of a position, for an input column that is left out. */
    public static final int SKIPPED = -2;

    private static final int UNKNOWN = -1;

    private final List<ColumnDefinition> table;
    private final List<String> names;
    private final ColumnNames asked;
    private final Map<String, Integer> exact = new HashMap<>();
    private final Map<String, Integer> folded = new HashMap<>();

    ColumnMatcher(List<ColumnDefinition> table, ColumnNames asked) {
        this.table = table;
        this.names = table.stream()
                .filter(ColumnDefinition::isInsertable)
                .map(ColumnDefinition::name)
                .toList();
        this.asked = asked;
        for (int i = 0; i < names.size(); i++) {
            exact.put(names.get(i), i);
            folded.merge(fold(names.get(i)), i, (one, other) -> UNKNOWN);
        }
        Map<String, Integer> chosen = new HashMap<>();
        asked.renamed().forEach((from, to) -> {
            if (find(to) < 0) {
                throw unknown("cannot rename " + Sql.literal(from) + " to", to);
            }
            chosen.put(fold(from), find(to));
        });
        asked.skipped().forEach(name -> chosen.put(fold(name), SKIPPED));
        exact.keySet().removeIf(name -> chosen.containsKey(fold(name)));
        folded.putAll(chosen);
    }

    /** The column's position; negative if there is none. */
    public int find(String inputName) {
        Integer column = exact.get(inputName);
        return column != null ? column : folded.getOrDefault(fold(inputName), UNKNOWN);
    }

    /** The column's position, or {@link #SKIPPED}. */
    public int require(String inputName) {
        int column = find(inputName);
        if (column == UNKNOWN && !asked.skipsUnknown()) {
            throw unknown("the input has the column", inputName);
        }
        return column == UNKNOWN ? SKIPPED : column;
    }

    /** For each of the table's columns, the position of its input, or -1. */
    public int[] sources(List<String> inputNames) {
        int[] sources = new int[names.size()];
        Arrays.fill(sources, -1);
        for (int input = 0; input < inputNames.size(); input++) {
            int column = require(inputNames.get(input));
            if (column != SKIPPED) {
                if (sources[column] >= 0) {
                    throw twice(column);
                }
                sources[column] = input;
            }
        }
        checkFound(column -> sources[column] >= 0);
        return sources;
    }

    /** Where unknown columns are skipped, a misspelt name would otherwise load a column of defaults. */
    public void checkFound(IntPredicate inInput) {
        asked.renamed().keySet().stream()
                .filter(from -> find(from) >= 0 && !inInput.test(find(from)))
                .findFirst()
                .ifPresent(from -> {
                    throw new SluiceException("the input has no column " + Sql.literal(from)
                            + (from.equals(asked.renamed().get(from)) ? "" : " to rename"));
                });
        if (IntStream.range(0, names.size()).noneMatch(inInput)) {
            throw new SluiceException("the input has none of the table's columns " + String.join(", ", names));
        }
    }

    public SluiceException twice(int column) {
        return new SluiceException("the input has the column " + names.get(column) + " twice");
    }

    private SluiceException unknown(String what, String name) {
        String reason = table.stream()
                .filter(column -> !column.isInsertable() && fold(column.name()).equals(fold(name)))
                .findFirst()
                .map(column -> "which the table computes itself (" + column.defaultKind() + ")")
                .orElse("but the table's are " + String.join(", ", names));
        return new SluiceException(what + " " + Sql.literal(name) + ", " + reason + "; see --rename and --skip");
    }

    private static String fold(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }
}
