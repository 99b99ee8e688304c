package io.sluice.analysis;

import java.util.Arrays;

/** For each step, the users who reached at least that step. */
public record FunnelCounts(long[] users) {
    /** The counts of two sets of users that share none. */
    public FunnelCounts plus(FunnelCounts other) {
        long[] sum = users.clone();
        Arrays.setAll(sum, step -> users[step] + other.users[step]);
        return new FunnelCounts(sum);
    }
}
