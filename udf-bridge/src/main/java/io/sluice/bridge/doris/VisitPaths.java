package io.sluice.bridge.doris;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import io.sluice.analysis.scan.Totals;
import io.sluice.bridge.user.UserPaths;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code sluice_paths}: the path of each of a user's visits, as a JSON array. */
@SuppressWarnings("NonApiType") // Doris asks for ArrayList
public final class VisitPaths {
    public static final class State extends EventLog {}

    public State create() {
        return new State();
    }

    public void add(State state, @Nullable LocalDateTime time, @Nullable String node, @Nullable String options) {
        state.add(time, List.of(), node, options);
    }

    public ArrayList<String> getValue(State state) {
        return state.isEmpty()
                ? new ArrayList<>()
                : UserPaths.of(state.ticks(), state.labels(), state.options(), EventLog.CALENDAR).stream()
                        .map(path -> path.stream().map(VisitPaths::json).collect(joining(",", "[", "]")))
                        .collect(toCollection(ArrayList::new));
    }

    public void merge(State state, State other) {
        state.addAll(other);
    }

    public void serialize(State state, DataOutputStream out) throws IOException {
        state.write(out);
    }

    public void deserialize(State state, DataInputStream in) throws IOException {
        state.read(in);
    }

    public void reset(State state) {
        state.clear();
    }

    public void destroy(State state) {
        state.clear();
    }

    private static String json(String label) {
        if (label.equals(Totals.Key.NULL)) {
            return "null";
        }
        StringBuilder text = new StringBuilder("\"");
        new String(label.getBytes(ISO_8859_1), UTF_8)
                .chars()
                .forEach(c -> text.append(
                        c < ' '
                                ? "\\u%04x".formatted(c)
                                : c == '"' || c == '\\' ? "\\" + (char) c : String.valueOf((char) c)));
        return text.append('"').toString();
    }
}
