package io.sluice.bridge.doris;

import static java.util.stream.Collectors.toCollection;

import io.sluice.bridge.user.UserRetention;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** {@code sluice_retention}: each {@link RetentionCell} in which a user counts. */
@SuppressWarnings("NonApiType") // Doris asks for ArrayList
public final class RetentionCells {
    public static final class State extends EventLog {}

    public State create() {
        return new State();
    }

    public void add(
            State state,
            @Nullable LocalDateTime time,
            @Nullable Boolean first,
            @Nullable Boolean later,
            @Nullable String options) {
        state.add(time, Arrays.asList(first, later), null, options);
    }

    public ArrayList<Long> getValue(State state) {
        return state.isEmpty()
                ? new ArrayList<>()
                : UserRetention.of(state.ticks(), state.met(), state.options(), EventLog.CALENDAR).stream()
                        .map(RetentionCell::of)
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
}
