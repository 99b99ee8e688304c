package io.sluice.bridge.user;

import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.query.PathQuery;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Keys;
import io.sluice.analysis.scan.Span;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The path of each of a user's visits that has one, sorted. Nodes have a character for each byte. */
public final class UserPaths {
    private UserPaths() {}

    public static List<List<String>> of(
            long[] ticks, String[] nodes, Map<String, List<String>> options, Calendar calendar) {
        PathQuery query = new PathQuery(UserRows.arguments(View.TOP_PATHS, options), calendar);
        List<String> labels = Arrays.stream(nodes).distinct().sorted().toList();
        int[] order = UserRows.order(ticks, event -> Collections.binarySearch(labels, nodes[event]));
        List<String> anchors = query.anchors();
        return UserRows.of(
                        ticks,
                        order,
                        anchor -> event -> nodes[event].equals(anchors.get(anchor)),
                        new Keys(row -> Collections.binarySearch(labels, nodes[order[row]]), false),
                        Keys.NONE)
                .scan(query.analysis(Span.ALWAYS, labels.size()), key -> List.of(labels.get(key)))
                .rows()
                .stream()
                .filter(row -> !row.key().labels().isEmpty())
                .flatMap(row ->
                        Collections.nCopies((int) row.measure().count, row.key().labels()).stream())
                .toList();
    }
}
