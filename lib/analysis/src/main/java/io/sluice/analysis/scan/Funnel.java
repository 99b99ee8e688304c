package io.sluice.analysis.scan;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.Choices;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Conditions are the steps, and then one for each gap between two steps that excludes something. A cell is
 * {@code (key * entry buckets + entry bucket) * steps + step}, and counts users.
 *
 * @param span bounds the first step
 */
public record Funnel(int steps, long windowTicks, Set<Mode> modes, Span span, Options options, Detail detail)
        implements Analysis {
    public static final int MAX_STEPS = 32;
    /** For any order with constraints on the gaps, which takes a search over all sets of steps. */
    public static final int MAX_PERMUTED_STEPS = 8;

    /** Those of {@code windowFunnel}. */
    public enum Mode {
        STRICT_ORDER,
        STRICT_DEDUPLICATION,
        STRICT_INCREASE,
        STRICT_ONCE,
        ALLOW_REENTRY;

        /** @param names in lower case, with commas between */
        public static Set<Mode> parse(String names) {
            Set<Mode> modes = EnumSet.noneOf(Mode.class);
            for (String name : names.isBlank() ? new String[0] : names.split(",", -1)) {
                modes.add(Choices.parse("mode", name, Mode.class));
            }
            if (modes.contains(ALLOW_REENTRY) && !modes.contains(STRICT_ORDER)) {
                throw new AnalysisException("the mode allow_reentry needs strict_order");
            }
            return modes;
        }
    }

    /**
     * What {@code windowFunnel} lacks. Gap i lies between the steps i and i + 1, counted from 0.
     *
     * @param gapTicks the longest that each gap may last; empty for no limits
     * @param excludingGaps a bit for each gap that has a condition
     * @param optionalSteps a bit for each
     */
    public record Options(List<Long> gapTicks, int excludingGaps, int optionalSteps, boolean anyOrder, boolean holds) {
        public static final Options NONE = new Options(List.of(), 0, 0, false, false);
    }

    /** The step from which the time to each other is measured. */
    public enum Timing {
        NONE,
        PREVIOUS,
        FIRST
    }

    /** The users who reached a step, counted from 0, or who got as far as the one before it and no further. */
    public record Listing(int step, boolean dropped) {}

    /** @param entries for a funnel of its own for each bucket in which users enter */
    public record Detail(
            @Nullable Buckets entries,
            Timing timing,
            @Nullable Listing listing) {
        public static final Detail NONE = new Detail(null, Timing.NONE, null);
    }

    public static Funnel plain(int steps, long windowTicks, Set<Mode> modes) {
        return new Funnel(steps, windowTicks, modes, Span.ALWAYS, Options.NONE, Detail.NONE);
    }

    public boolean has(Mode mode) {
        return modes.contains(mode);
    }

    @Override
    public Scan newScan() {
        return new FunnelScan(this);
    }

    @Override
    public Span reach() {
        long until = span.until() + windowTicks;
        return new Span(span.since(), until < span.until() ? Long.MAX_VALUE : until);
    }

    int conditions() {
        return steps + Integer.bitCount(options.excludingGaps);
    }
}
