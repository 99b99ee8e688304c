package io.sluice.analysis.query;

import io.sluice.analysis.scan.Analysis;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Totals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A view's arguments, understood. Building one, or asking for its analysis, throws {@link AnalysisException} if they are wrong. */
public sealed interface Query permits FunnelQuery, RetentionQuery, PathQuery, TrendQuery {
    /** In SQL, numbered as the analysis numbers them. */
    default List<String> conditions() {
        return List.of();
    }

    /**
     * @param data the range of the times to be scanned
     * @param keys how many different {@link Rows#keys} there can be
     */
    Analysis analysis(Span data, int keys);

    /** The view's rows, with a value for each of its {@link View#fields}. */
    Stream<List<@Nullable Object>> rows(Totals totals);

    /** A row of a view that has segments. */
    static List<@Nullable Object> row(List<String> labels, @Nullable Object... cells) {
        List<@Nullable Object> row = new ArrayList<>(Arrays.asList(cells));
        row.add(0, Field.joined(labels, ", "));
        row.add(labels);
        return row;
    }
}
