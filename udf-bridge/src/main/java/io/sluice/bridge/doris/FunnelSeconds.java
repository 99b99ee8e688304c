package io.sluice.bridge.doris;

import io.sluice.bridge.user.UserFunnel;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** {@code sluice_funnel_seconds}: from the first step to each, or NULL where it was not reached. */
@SuppressWarnings("NonApiType") // Doris asks for ArrayList
public final class FunnelSeconds {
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

    public ArrayList<@Nullable Double> getValue(State state) {
        ArrayList<@Nullable Double> steps = new ArrayList<>();
        for (double seconds : state.isEmpty() ? new double[0] : funnel.seconds(state.funnelEvents(), state.options())) {
            steps.add(Double.isNaN(seconds) ? null : seconds);
        }
        return steps;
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
