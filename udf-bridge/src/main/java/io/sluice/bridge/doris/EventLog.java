package io.sluice.bridge.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.query.Field;
import io.sluice.analysis.scan.Totals;
import io.sluice.bridge.user.UserFunnel;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The state of every aggregate: a user's events in any order, and the options. Its bytes live only within a query. */
class EventLog {
    /** A DATETIME has no zone, so it is counted as if it were UTC. */
    static final Calendar CALENDAR = new Calendar(ZoneOffset.UTC.getRules(), 6);

    private static final int FORMAT = 1;
    private static final int MAX_EVENTS = 1 << 24;
    private static final int NO_LABEL = -1;

    /** For each event its time, its conditions as bits, and the number of its label. */
    private long[] events = new long[12];

    private int count;
    private int width;
    private String options = "";
    private final Map<String, Integer> labels = new LinkedHashMap<>();

    /** As with Doris's own aggregates, a row without a time does not count. */
    final void add(
            @Nullable LocalDateTime time,
            @Nullable List<@Nullable Boolean> conditions,
            @Nullable String label,
            @Nullable String given) {
        if (time == null || conditions == null) {
            return;
        }
        if (conditions.size() > UserFunnel.MAX_CONDITIONS) {
            throw new AnalysisException("an event has at most " + UserFunnel.MAX_CONDITIONS + " conditions");
        }
        long met = 0;
        for (int i = 0; i < conditions.size(); i++) {
            met |= (Boolean.TRUE.equals(conditions.get(i)) ? 1L : 0) << i;
        }
        agree(given == null ? "" : given, conditions.size());
        Instant instant = time.toInstant(ZoneOffset.UTC);
        append(
                instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000,
                met,
                label == null ? NO_LABEL : number(label));
    }

    final void addAll(EventLog other) {
        if (other.count > 0) {
            agree(other.options, other.width);
            int[] numbers =
                    other.labels.keySet().stream().mapToInt(this::number).toArray();
            for (int at = 0; at < 3 * other.count; at += 3) {
                append(
                        other.events[at],
                        other.events[at + 1],
                        other.events[at + 2] == NO_LABEL ? NO_LABEL : numbers[(int) other.events[at + 2]]);
            }
        }
    }

    final void clear() {
        events = new long[12];
        count = 0;
        labels.clear();
    }

    final void write(DataOutputStream out) throws IOException {
        out.writeByte(FORMAT);
        writeText(options, out);
        out.writeByte(width);
        out.writeInt(labels.size());
        for (String label : labels.keySet()) {
            writeText(label, out);
        }
        out.writeInt(count);
        ByteBuffer bytes = ByteBuffer.allocate(24 * count);
        bytes.asLongBuffer().put(events, 0, 3 * count);
        out.write(bytes.array());
    }

    final void read(DataInputStream in) throws IOException {
        if (in.readByte() != FORMAT) {
            throw new AnalysisException("the backends have different versions of Sluice's jar");
        }
        clear();
        options = readText(in);
        width = in.readByte();
        for (int left = in.readInt(); left > 0; left--) {
            labels.put(readText(in), labels.size());
        }
        count = in.readInt();
        events = new long[3 * count + 3];
        ByteBuffer.wrap(in.readNBytes(24 * count)).asLongBuffer().get(events, 0, 3 * count);
    }

    final boolean isEmpty() {
        return count == 0;
    }

    final long[] ticks() {
        return column(0);
    }

    final long[] met() {
        return column(1);
    }

    /** With a character for each byte, as the analyses have them. */
    final String[] labels() {
        List<String> texts = labels.keySet().stream().map(Field::text).toList();
        return Arrays.stream(column(2))
                .mapToObj(number -> number == NO_LABEL ? Totals.Key.NULL : texts.get((int) number))
                .toArray(String[]::new);
    }

    final UserFunnel.Events funnelEvents() {
        return new UserFunnel.Events(
                ticks(),
                met(),
                width,
                labels.isEmpty()
                        ? null
                        : Arrays.stream(column(2))
                                .mapToInt(number -> (int) number - NO_LABEL)
                                .toArray());
    }

    /** They are written {@code name=value; name=value}, where {@code ;;} stands for a semicolon. */
    final Map<String, List<String>> options() {
        Map<String, List<String>> parsed = new HashMap<>();
        for (String option : options.replace(";;", "\0").split(";", -1)) {
            String[] pair = option.replace('\0', ';').split("=", 2);
            if (!option.isBlank()
                    && (pair.length < 2 || parsed.put(pair[0].strip(), List.of(pair[1].strip())) != null)) {
                throw new AnalysisException(
                        "options are written 'name=value; name=value', each once, not '" + options + "'");
            }
        }
        return parsed;
    }

    private void agree(String given, int conditions) {
        if (count > 0 && (!given.equals(options) || conditions != width)) {
            throw new AnalysisException("the options and the number of conditions must be the same in all rows");
        }
        options = given;
        width = conditions;
    }

    private int number(String label) {
        return labels.computeIfAbsent(label, fresh -> labels.size());
    }

    private void append(long tick, long met, int label) {
        if (count == MAX_EVENTS) {
            throw new AnalysisException("a group has over " + MAX_EVENTS + " events; is the query grouped by user?");
        }
        if (3 * count == events.length) {
            events = Arrays.copyOf(events, 2 * events.length);
        }
        events[3 * count] = tick;
        events[3 * count + 1] = met;
        events[3 * count++ + 2] = label;
    }

    private long[] column(int offset) {
        long[] column = new long[count];
        Arrays.setAll(column, event -> events[3 * event + offset]);
        return column;
    }

    private static void writeText(String text, DataOutputStream out) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static String readText(DataInputStream in) throws IOException {
        return new String(in.readNBytes(in.readInt()), UTF_8);
    }
}
