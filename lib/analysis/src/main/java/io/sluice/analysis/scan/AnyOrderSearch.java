package io.sluice.analysis.scan;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The most distinct steps within one window, where nothing constrains the gaps: each step's latest event will do. */
final class AnyOrderSearch extends MomentSearch {
    private final long[] latest;
    private int seen;
    private long entryTick;
    private int entrySteps;

    AnyOrderSearch(Funnel funnel) {
        super(funnel);
        latest = new long[funnel.steps()];
    }

    @Override
    void reset() {
        seen = 0;
    }

    @Override
    void visit(long tick, long conditions, boolean entry) {
        if (entry) {
            entryTick = tick;
            entrySteps = (int) conditions;
        }
        seen |= (int) conditions;
        for (int step = 0; step < latest.length; step++) {
            if ((conditions >>> step & 1) != 0) {
                latest[step] = tick;
            } else if (tick - latest[step] > funnel.windowTicks()) {
                seen &= ~(1 << step);
            }
        }
        if (best == null || Integer.bitCount(seen) > best.length()) {
            best = chain();
        }
    }

    /** If every latest event is too late to start a chain, the last entry stands in for the earliest that it can. */
    private @Nullable Chain chain() {
        boolean entered = false;
        int entryStep = Integer.numberOfTrailingZeros(entrySteps);
        for (int step = 0; step < latest.length; step++) {
            entered |= (seen >>> step & 1) != 0 && latest[step] <= entryTick;
            entryStep = (entrySteps >>> step & 1) != 0 && latest[step] < latest[entryStep] ? step : entryStep;
        }
        long[] ticks = new long[Integer.bitCount(seen)];
        for (int i = 0, left = seen; left != 0; left &= left - 1) {
            int step = Integer.numberOfTrailingZeros(left);
            ticks[i++] = !entered && step == entryStep ? entryTick : latest[step];
        }
        Arrays.sort(ticks);
        Chain chain = null;
        for (int i = 0; i < ticks.length; i++) {
            chain = Chain.extend(chain, i, ticks[i]);
        }
        return chain;
    }
}
