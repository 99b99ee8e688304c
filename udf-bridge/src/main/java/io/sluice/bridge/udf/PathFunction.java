package io.sluice.bridge.udf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.analysis.query.PathQuery;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Keys;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Totals;
import io.sluice.bridge.ResultWriter;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The path of each of a user's visits that has one, sorted. */
final class PathFunction implements UdfMain.RowFunction {
    @Override
    public void apply(ByteSource in, ByteSink out) throws IOException {
        long[] ticks = new long[in.readCount(UdfMain.MAX_EVENTS)];
        String[] nodes = new String[ticks.length];
        ByteSink bytes = new ByteSink();
        for (int event = 0; event < ticks.length; event++, bytes.clear()) {
            ticks[event] = in.readLong();
            in.readInto(bytes, in.readCount(UdfMain.MAX_TEXT_BYTES));
            nodes[event] = new String(bytes.array(), 0, bytes.size(), ISO_8859_1);
        }
        PathQuery query = new PathQuery(UdfMain.arguments(View.TOP_PATHS, UdfMain.readOptions(in)), UdfMain.UTC);
        List<String> labels = Arrays.stream(nodes).distinct().sorted().toList();
        int[] order = UserRows.order(ticks, event -> Collections.binarySearch(labels, nodes[event]));
        List<String> anchors = query.anchors();
        Totals totals = UserRows.scan(
                query.analysis(Span.ALWAYS, labels.size()),
                ticks,
                order,
                anchor -> event -> nodes[event].equals(anchors.get(anchor)),
                new Keys(row -> Collections.binarySearch(labels, nodes[order[row]]), false),
                key -> List.of(labels.get(key)));
        List<List<String>> paths = totals.rows().stream()
                .filter(row -> !row.key().labels().isEmpty())
                .flatMap(row ->
                        Collections.nCopies((int) row.measure().count, row.key().labels()).stream())
                .toList();
        out.writeVarint(paths.size());
        for (List<String> path : paths) {
            out.writeVarint(path.size());
            path.forEach(node -> ResultWriter.writeText(node, out));
        }
    }
}
