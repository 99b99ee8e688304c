package io.sluice.analysis.scan;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Shows a search each user's moments in order, leaving out those that are further than the window from any entry. */
abstract class MomentSearch implements ChainFinder {
    final Funnel funnel;
    /** The current user's. */
    @Nullable
    Chain best;

    MomentSearch(Funnel funnel) {
        this.funnel = funnel;
    }

    /** Forgets all chains that are under way. */
    abstract void reset();

    /** @param conditions a bit for each that the moment meets */
    abstract void visit(long tick, long conditions, boolean entry);

    @Override
    public void find(Rows rows, long[] entries, Sink sink) {
        Timeline timeline = rows.timeline();
        long[] starts = Bits.toEnds(entries, timeline.momentEnds());
        long[][] met = new long[funnel.conditions()][];
        Arrays.setAll(met, condition -> Bits.toEnds(rows.meeting(condition), timeline.momentEnds()));
        long[] any = Arrays.stream(met).reduce(starts, Bits::or);
        for (int first = Bits.next(entries, 0), last; first >= 0; first = Bits.next(entries, last + 1)) {
            last = Bits.next(timeline.userEnds(), first);
            best = null;
            int row = Bits.next(starts, first, last);
            while (row >= 0 && !isComplete()) {
                reset();
                long entered = timeline.tick(row);
                while (row >= 0 && !isComplete() && timeline.tick(row) - entered <= funnel.windowTicks()) {
                    boolean entry = Bits.has(starts, row);
                    entered = entry ? timeline.tick(row) : entered;
                    visit(timeline.tick(row), conditions(met, row), entry);
                    row = Bits.next(any, row + 1, last);
                }
                row = row < 0 ? row : Bits.next(starts, row, last);
            }
            sink.accept(first, requireNonNull(best));
        }
    }

    private boolean isComplete() {
        return best != null && best.length() == funnel.steps();
    }

    private static long conditions(long[][] met, int row) {
        long conditions = 0;
        for (int i = 0; i < met.length; i++) {
            conditions |= (met[i][row >>> 6] >>> row & 1) << i;
        }
        return conditions;
    }
}
