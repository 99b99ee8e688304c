package io.sluice.analysis.scan;

import org.jspecify.annotations.Nullable;

/**
 * A user's way through a funnel, by its last event.
 *
 * @param step counted from 0; in any order, the event's position
 * @param start the tick of the first event
 */
record Chain(
        int step,
        long tick,
        long start,
        int length,
        @Nullable Chain previous) {
    static Chain extend(@Nullable Chain previous, int step, long tick) {
        return previous == null
                ? new Chain(step, tick, tick, 1, null)
                : new Chain(step, tick, previous.start, previous.length + 1, previous);
    }

    /** The chain that counts: the furthest, then the longest, then the first to end, then the latest. */
    static Chain better(@Nullable Chain known, Chain other) {
        if (known == null) {
            return other;
        }
        int order = known.step != other.step
                ? known.step - other.step
                : known.length != other.length ? known.length - other.length : Long.compare(other.tick, known.tick);
        return order > 0 || (order == 0 && known.isLaterThan(other)) ? known : other;
    }

    /** Of two chains of one length: by the start, and then by each event from the last back. */
    boolean isLaterThan(Chain other) {
        if (start != other.start) {
            return start > other.start;
        }
        for (Chain own = this, theirs = other; own != null && theirs != null; ) {
            if (own.tick != theirs.tick || own.step != theirs.step) {
                return own.tick != theirs.tick ? own.tick > theirs.tick : own.step > theirs.step;
            }
            own = own.previous;
            theirs = theirs.previous;
        }
        return false;
    }
}
