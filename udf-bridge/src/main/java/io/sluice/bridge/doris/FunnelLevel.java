package io.sluice.bridge.doris;

import io.sluice.bridge.user.UserFunnel;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** {@code sluice_funnel}: the last step that a user reached. */
@SuppressWarnings("NonApiType") // Doris asks for ArrayList
public final class FunnelLevel {
    public static final class State extends EventLog {}

    private final UserFunnel funnel = new UserFunnel(EventLog.CALENDAR);

    public State create() {
        return new State();
    }

    public void add(
            State state,
            @Nullable LocalDateTime time,
            @Nullable ArrayList<@Nullable Boolean> conditions,
            @Nullable String held,
            @Nullable String options) {
        state.add(time, conditions, held, options);
    }

    public Integer getValue(State state) {
        return state.isEmpty() ? 0 : funnel.level(state.funnelEvents(), state.options());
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
