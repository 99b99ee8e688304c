package io.sluice.analysis.scan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/**
 * Finds the best chain under any options. A state is all that a chain's future depends on: its last step and how many
 * it has skipped, or in any order its set of steps. Each way from one state to another holds the chains that wait
 * there, without those that a newer one beats, so the first that is still in time is the best.
 */
final class ChainSearch extends MomentSearch {
    private static final int ENTRY = -1;

    /** @param excluded a bit for each condition that may not come in between */
    private record Way(
            int from, int to, int condition, int step, long limitTicks, long excluded, Deque<Chain> waiting) {}

    private final List<Way> ways = new ArrayList<>();
    /** By the state that they leave. */
    private final Way[][] leaving;

    ChainSearch(Funnel funnel) {
        super(funnel);
        if (funnel.options().anyOrder()) {
            addPermutedWays();
        } else {
            addOrderedWays();
        }
        leaving = new Way[ways.stream().mapToInt(Way::to).max().orElseThrow() + 1][];
        Arrays.setAll(
                leaving, state -> ways.stream().filter(way -> way.from == state).toArray(Way[]::new));
        // In the order of their states a moment fills several steps; in the reverse order it cannot.
        Comparator<Way> order = Comparator.comparingInt(Way::to);
        ways.sort(funnel.has(Funnel.Mode.STRICT_INCREASE) ? order.reversed() : order);
    }

    @Override
    void reset() {
        ways.forEach(way -> way.waiting.clear());
    }

    @Override
    void visit(long tick, long conditions, boolean entry) {
        for (Way way : ways) {
            if ((conditions >>> way.condition & 1) == 0) {
                continue;
            }
            Deque<Chain> waiting = way.waiting;
            while (!waiting.isEmpty()
                    && (tick - waiting.getFirst().tick() > way.limitTicks
                            || tick - waiting.getFirst().start() > funnel.windowTicks())) {
                waiting.removeFirst();
            }
            if (way.from == ENTRY ? entry : !waiting.isEmpty()) {
                arrive(way.to, Chain.extend(waiting.peekFirst(), way.step, tick));
            }
        }
        if (conditions >>> funnel.steps() != 0) {
            for (Way way : ways) {
                if ((conditions & way.excluded) != 0) {
                    way.waiting.removeIf(chain -> chain.tick() < tick);
                }
            }
        }
    }

    private void arrive(int state, Chain chain) {
        best = Chain.better(best, chain);
        for (Way way : leaving[state]) {
            while (!way.waiting.isEmpty() && !way.waiting.getLast().isLaterThan(chain)) {
                way.waiting.removeLast();
            }
            way.waiting.addLast(chain);
        }
    }

    private void addOrderedWays() {
        int steps = funnel.steps();
        int optional = funnel.options().optionalSteps();
        addWay(ENTRY, 0, 0, 0, 0);
        for (int from = 0; from < steps; from++) {
            for (int skipped = 0; skipped <= Integer.bitCount(optional & ((1 << from) - 1)); skipped++) {
                for (int to = from + 1; to < steps && (to == from + 1 || (optional >>> (to - 1) & 1) != 0); to++) {
                    addWay(from * steps + skipped, to * steps + skipped + to - from - 1, to, from, to);
                }
            }
        }
    }

    private void addPermutedWays() {
        for (int done = 0; done < 1 << funnel.steps(); done++) {
            int position = Integer.bitCount(done);
            for (int step = 0; step < funnel.steps(); step++) {
                if ((done >>> step & 1) == 0) {
                    addWay(
                            done == 0 ? ENTRY : done,
                            done | 1 << step,
                            /* condition= */ step,
                            Math.max(0, position - 1),
                            /* step= */ position);
                }
            }
        }
    }

    /** A way over several gaps has all their exclusions, and the sum of their limits. */
    private void addWay(int from, int to, int condition, int firstGap, int step) {
        Funnel.Options options = funnel.options();
        long limit = 0;
        long excluded = 0;
        for (int gap = firstGap; gap < step; gap++) {
            long own = options.gapTicks().isEmpty()
                    ? Long.MAX_VALUE
                    : options.gapTicks().get(gap);
            limit = limit + own < 0 ? Long.MAX_VALUE : limit + own;
            int index = funnel.steps() + Integer.bitCount(options.excludingGaps() & ((1 << gap) - 1));
            excluded |= (long) (options.excludingGaps() >>> gap & 1) << index;
        }
        ways.add(new Way(from, to, condition, step, limit, excluded, new ArrayDeque<>()));
    }
}
