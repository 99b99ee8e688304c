package io.sluice.bridge.user;

import io.sluice.analysis.query.Arguments;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Analysis;
import io.sluice.analysis.scan.Bits;
import io.sluice.analysis.scan.Keys;
import io.sluice.analysis.scan.Rows;
import io.sluice.analysis.scan.Scan;
import io.sluice.analysis.scan.Timeline;
import io.sluice.analysis.scan.Totals;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;

/** One user's events, in the order of their times. */
record UserRows(Timeline timeline, long[] kept, IntFunction<long[]> conditions, Keys keys, Keys held) implements Rows {
    /** The view's arguments that only a dataset can serve. */
    private static final Set<String> OTHERS =
            Set.of("by", "entry_unit", "filter", "audience", "node", "max_nodes", "time_zone");

    static Arguments arguments(View view, Map<String, List<String>> given) {
        return Arguments.of(
                view.arguments().stream()
                        .filter(argument -> !OTHERS.contains(argument.name()))
                        .toList(),
                given);
    }

    /** The events' positions, in the order of their times and then of their keys. */
    static int[] order(long[] ticks, IntUnaryOperator keys) {
        long[] sorted = ticks.clone();
        Arrays.sort(sorted);
        long[] byKey = new long[ticks.length];
        Arrays.setAll(byKey, event -> (long) keys.applyAsInt(event) << 32 | event);
        Arrays.sort(byKey);
        // The search finds one place for all events of a time, which therefore stay in the order of their keys.
        long[] byTime = new long[ticks.length];
        Arrays.setAll(byTime, i -> (long) Arrays.binarySearch(sorted, ticks[(int) byKey[i]]) << 32 | i);
        Arrays.sort(byTime);
        int[] order = new int[ticks.length];
        Arrays.setAll(order, i -> (int) byKey[(int) byTime[i]]);
        return order;
    }

    /** @param meets for each condition, a test of an event by its position before sorting */
    static UserRows of(long[] ticks, int[] order, IntFunction<IntPredicate> meets, Keys keys, Keys held) {
        int rows = order.length;
        Timeline timeline = Timeline.of(
                Arrays.stream(order).mapToLong(event -> ticks[event]).toArray(), Bits.of(rows, row -> row == rows - 1));
        IntFunction<long[]> conditions = condition -> {
            IntPredicate test = meets.apply(condition);
            return Bits.of(rows, row -> test.test(order[row]));
        };
        return new UserRows(timeline, Bits.all(rows), conditions, keys, held);
    }

    Totals scan(Analysis analysis, IntFunction<List<String>> labels) {
        Scan scan = analysis.newScan();
        scan.add(this);
        return scan.totals(labels);
    }

    @Override
    public long[] meeting(int condition) {
        return conditions.apply(condition);
    }
}
