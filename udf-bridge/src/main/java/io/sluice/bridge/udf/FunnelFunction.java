package io.sluice.bridge.udf;

import io.sluice.analysis.query.Arguments;
import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.query.FunnelQuery;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Funnel;
import io.sluice.analysis.scan.Keys;
import io.sluice.analysis.scan.Measure;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Totals;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A user's level, or the seconds from the first step to each. Here an exclusion is the number of a condition after the steps'. */
final class FunnelFunction implements UdfMain.RowFunction {
    private static final int MAX_CONDITIONS = 2 * Funnel.MAX_STEPS - 1;

    /** @param conditions for each of the funnel's, its place in an event's array */
    private record Parsed(Map<String, List<String>> options, int width, Funnel funnel, int[] conditions) {}

    private final boolean seconds;
    private @Nullable Parsed last;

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
            int own = in.readCount(MAX_CONDITIONS);
            width = Math.max(width, own);
            for (int condition = 0; condition < own; condition++) {
                met[event] |= (in.readByte() == 0 && in.readByte() != 0 ? 1L : 0) << condition;
            }
        }
        String window = in.readString(UdfMain.MAX_TEXT_BYTES);
        Map<String, List<String>> options = UdfMain.readOptions(in);
        options.put("window_seconds", List.of(window));
        if (width == 0) {
            out.writeByte(0); // no level, or an empty array
            return;
        }
        Parsed parsed =
                last != null && last.width == width && last.options.equals(options) ? last : parse(options, width);
        last = parsed;
        Totals totals = UserRows.scan(
                parsed.funnel,
                ticks,
                UserRows.order(ticks, _ -> 0),
                condition -> event -> (met[event] >>> parsed.conditions[condition] & 1) != 0,
                Keys.NONE,
                key -> List.of());
        if (seconds) {
            writeSeconds(totals, parsed.funnel.steps(), out);
        } else {
            out.writeByte(totals.unordered().stream()
                    .mapToInt(row -> row.key().step() + 1)
                    .max()
                    .orElse(0));
        }
    }

    private static void writeSeconds(Totals totals, int steps, ByteSink out) {
        out.writeVarint(steps);
        for (int step = 0; step < steps; step++) {
            Measure measure = totals.get(new Totals.Key(List.of(), 0, step));
            out.writeByte(measure.count == 0 ? 1 : 0);
            if (measure.count > 0) {
                long ticks = measure.durations == null
                        ? 0
                        : measure.durations.keySet().iterator().next();
                out.writeLong(Double.doubleToLongBits((double) ticks / Calendar.ticksPerSecond(Udf.SCALE)));
            }
        }
    }

    private Parsed parse(Map<String, List<String>> options, int width) {
        List<Integer> exclusions = new Arguments(options).integers("exclusions", 0, width);
        int steps = exclusions.stream()
                .filter(number -> number > 0)
                .mapToInt(number -> number - 1)
                .min()
                .orElse(width);
        Map<String, List<String>> given = new HashMap<>(options);
        given.put(
                "steps",
                IntStream.rangeClosed(1, steps).mapToObj(Integer::toString).toList());
        given.put("exclusions", exclusions.stream().map(Object::toString).toList());
        given.put("timing", List.of(seconds ? "first" : "none"));
        FunnelQuery query = new FunnelQuery(UdfMain.arguments(View.FUNNEL, given), UdfMain.UTC);
        return new Parsed(
                options,
                width,
                query.analysis(Span.ALWAYS, 0),
                query.conditions().stream()
                        .mapToInt(number -> Integer.parseInt(number) - 1)
                        .toArray());
    }
}
