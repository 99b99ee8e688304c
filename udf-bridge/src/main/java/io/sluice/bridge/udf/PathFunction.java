package io.sluice.bridge.udf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.bridge.ResultWriter;
import io.sluice.bridge.user.UserPaths;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import java.io.IOException;
import java.util.List;

/** Reads a user's events as ClickHouse sends them, and writes their paths. */
final class PathFunction implements UdfMain.RowFunction {
    @Override
    public void apply(ByteSource in, ByteSink out) throws IOException {
        long[] ticks = new long[in.readCount(UdfMain.MAX_EVENTS)];
        String[] nodes = new String[ticks.length];
        for (int event = 0; event < ticks.length; event++) {
            ticks[event] = in.readLong();
            nodes[event] = new String(in.readBytes(UdfMain.MAX_TEXT_BYTES), ISO_8859_1);
        }
        List<List<String>> paths = UserPaths.of(ticks, nodes, UdfMain.readOptions(in), UdfMain.UTC);
        out.writeVarint(paths.size());
        for (List<String> path : paths) {
            out.writeVarint(path.size());
            path.forEach(node -> ResultWriter.writeText(node, out));
        }
    }
}
