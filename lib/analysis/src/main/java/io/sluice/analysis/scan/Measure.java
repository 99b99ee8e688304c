package io.sluice.analysis.scan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What is known of one row of a result. Each analysis fills only some fields. */
public final class Measure {
    /** Users in a funnel or a cohort, visits on a path, events in a trend. */
    public long count;

    public long users;
    /** How many values were not NULL. */
    public long values;

    /** The sum, least and greatest are in units of which so many make one. */
    public double perUnit = 1;

    public double sum;
    public double min = Double.POSITIVE_INFINITY;
    public double max = Double.NEGATIVE_INFINITY;
    /** How many users took each number of ticks. */
    public @Nullable Map<Long, Long> durations;
    /** User ids as RowBinary. */
    public @Nullable List<byte[]> members;

    long lastUser = -1;

    void addValue(double value) {
        values++;
        sum += value;
        min = Math.min(min, value);
        max = Math.max(max, value);
    }

    void addDuration(long ticks, long times) {
        if (durations == null) {
            durations = new HashMap<>();
        }
        durations.merge(ticks, times, Long::sum);
    }

    void addMember(byte[] user) {
        if (members == null) {
            members = new ArrayList<>();
        }
        members.add(user);
    }

    /** Adds the measure of other users. */
    Measure add(Measure other) {
        count += other.count;
        users += other.users;
        values += other.values;
        perUnit = Math.max(perUnit, other.perUnit);
        sum += other.sum;
        min = Math.min(min, other.min);
        max = Math.max(max, other.max);
        if (other.durations != null) {
            other.durations.forEach(this::addDuration);
        }
        if (other.members != null) {
            other.members.forEach(this::addMember);
        }
        return this;
    }

    /** All but the members, whose order means nothing. */
    @Override
    public String toString() {
        return count
                + (users == 0 ? "" : " by " + users)
                + (values == 0 ? "" : " " + List.of(values, sum, min, max))
                + (durations == null ? "" : " " + new TreeMap<>(durations));
    }
}
