package io.sluice.bridge.udf;

import io.sluice.bridge.user.UserFunnel;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Reads a user's events as ClickHouse sends them, and writes the level or the seconds to each step. */
final class FunnelFunction implements UdfMain.RowFunction {
    private final UserFunnel funnel = new UserFunnel(UdfMain.UTC);
    private final boolean seconds;

    FunnelFunction(boolean seconds) {
        this.seconds = seconds;
    }

    @Override
    public void apply(ByteSource in, ByteSink out) throws IOException {
        long[] ticks = new long[in.readCount(UdfMain.MAX_EVENTS)];
        long[] met = new long[ticks.length];
        int width = 0;
        for (int event = 0; event < ticks.length; event++) {
            ticks[event] = in.readLong();
            int own = in.readCount(UserFunnel.MAX_CONDITIONS);
            width = Math.max(width, own);
            for (int condition = 0; condition < own; condition++) {
                met[event] |= (in.readByte() == 0 && in.readByte() != 0 ? 1L : 0) << condition;
            }
        }
        String window = in.readString(UdfMain.MAX_TEXT_BYTES);
        Map<String, List<String>> options = UdfMain.readOptions(in);
        options.put("window_seconds", List.of(window));
        UserFunnel.Events events = new UserFunnel.Events(ticks, met, width, null);
        if (width == 0) {
            out.writeByte(0); // no level, or an empty array
        } else if (seconds) {
            writeSeconds(funnel.seconds(events, options), out);
        } else {
            out.writeByte(funnel.level(events, options));
        }
    }

    private static void writeSeconds(double[] steps, ByteSink out) {
        out.writeVarint(steps.length);
        for (double step : steps) {
            out.writeByte(Double.isNaN(step) ? 1 : 0);
            if (!Double.isNaN(step)) {
                out.writeLong(Double.doubleToLongBits(step));
            }
        }
    }
}
