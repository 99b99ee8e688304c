package io.sluice.analysis.scan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses how a funnel's chains are found, and counts them. */
final class FunnelScan implements Scan {
    private final Funnel funnel;
    private final Funnel.Detail detail;
    private final ChainFinder finder;
    private final int buckets;
    private final Tally tally = new Tally();

    FunnelScan(Funnel funnel) {
        this.funnel = funnel;
        detail = funnel.detail();
        buckets = detail.entries() == null ? 1 : detail.entries().count();
        Funnel.Options options = funnel.options();
        boolean freeGaps = options.gapTicks().isEmpty()
                && options.excludingGaps() == 0
                && funnel.modes().isEmpty();
        if (options.equals(Funnel.Options.NONE)) {
            finder = new WindowFunnel(funnel);
        } else {
            finder = options.anyOrder() && freeGaps ? new AnyOrderSearch(funnel) : new ChainSearch(funnel);
        }
    }

    @Override
    public void add(Rows all) {
        if (all.keys().constantPerUser() && all.held().constantPerUser()) {
            add(all, all.timeline().userEnds());
        } else {
            Regrouped rows = new Regrouped(
                    all, funnel.has(Funnel.Mode.STRICT_ORDER) ? all.kept() : any(all, funnel.conditions()));
            add(rows, rows.groupEnds());
        }
    }

    @Override
    public Tally tally() {
        return tally;
    }

    @Override
    public Totals totals(IntFunction<List<String>> labels) {
        Buckets entries = detail.entries();
        return tally.totals(cell -> new Totals.Key(
                labels.apply((int) (cell / funnel.steps() / buckets)),
                entries == null ? 0 : entries.starts()[(int) (cell / funnel.steps() % buckets)],
                (int) (cell % funnel.steps())));
    }

    private void add(Rows rows, long[] groupEnds) {
        Timeline timeline = rows.timeline();
        long[] entries = timeline.within(any(rows, funnel.options().anyOrder() ? funnel.steps() : 1), funnel.span());
        Buckets units = detail.entries();
        if (units == null) {
            count(rows, groupEnds, entries, 0);
            return;
        }
        Map<Integer, IntStream.Builder> byBucket = new HashMap<>();
        for (int row : Bits.rows(entries)) {
            byBucket.computeIfAbsent(units.indexOf(timeline.tick(row)), unused -> IntStream.builder())
                    .add(row);
        }
        byBucket.forEach((bucket, own) -> {
            long[] bits = new long[entries.length];
            own.build().forEach(row -> bits[row >>> 6] |= 1L << row);
            count(rows, groupEnds, bits, bucket);
        });
    }

    private void count(Rows rows, long[] groupEnds, long[] entries, int bucket) {
        if (Bits.isEmpty(entries)) {
            return;
        }
        if (finder instanceof WindowFunnel plain && detail.timing() == Funnel.Timing.NONE && detail.listing() == null) {
            countArrivals(plain.arrivals(rows, entries), rows, bucket);
            return;
        }
        Best best = new Best(rows, groupEnds, bucket);
        finder.find(rows, entries, best);
        best.flush();
    }

    private void countArrivals(List<long[]> arrivals, Rows rows, int bucket) {
        Keys keys = rows.keys();
        long[] kept = rows.kept();
        for (int step = 0; step < arrivals.size(); step++) {
            if (!keys.equals(Keys.NONE)) {
                for (int row : Bits.rows(arrivals.get(step))) {
                    // The moment's last row may be one that the filter dropped.
                    at(keys.of(Bits.previous(kept, row)), bucket, step).count++;
                }
            } else if (!Bits.isEmpty(arrivals.get(step))) {
                at(0, bucket, step).count += Bits.count(arrivals.get(step));
            }
        }
    }

    private Measure at(int key, int bucket, int step) {
        return tally.at(((long) key * buckets + bucket) * funnel.steps() + step);
    }

    private static long[] any(Rows rows, int conditions) {
        return IntStream.range(0, conditions)
                .mapToObj(rows::meeting)
                .reduce(Bits::or)
                .orElseThrow();
    }

    /** Counts a user once, by the best chain over all values of the held property. */
    private final class Best implements ChainFinder.Sink {
        private final Rows rows;
        private final Keys keys;
        private final long[] groupEnds;
        private final int bucket;
        private @Nullable Chain chain;
        private int row;
        private int last = -1;

        Best(Rows rows, long[] groupEnds, int bucket) {
            this.rows = rows;
            this.keys = rows.keys();
            this.groupEnds = groupEnds;
            this.bucket = bucket;
        }

        @Override
        public void accept(int next, Chain found) {
            if (next > last) {
                flush();
                row = next;
                last = Bits.next(groupEnds, next);
            }
            chain = Chain.better(chain, found);
        }

        void flush() {
            Funnel.Listing listing = detail.listing();
            if (chain != null && listing != null && isListed(chain, listing)) {
                Measure measure = at(keys.of(row), bucket, chain.step());
                measure.count++;
                measure.addMember(rows.user(row));
            }
            for (Chain at = chain; at != null && listing == null; at = at.previous()) {
                Measure measure = at(keys.of(row), bucket, at.step());
                measure.count++;
                Chain previous = at.previous();
                if (previous != null && detail.timing() != Funnel.Timing.NONE) {
                    measure.addDuration(
                            at.tick() - (detail.timing() == Funnel.Timing.FIRST ? at.start() : previous.tick()), 1);
                }
            }
            chain = null;
        }

        private boolean isListed(Chain whole, Funnel.Listing listing) {
            if (listing.dropped()) {
                int optional =
                        funnel.options().anyOrder() ? 0 : funnel.options().optionalSteps();
                return whole.step() < listing.step()
                        && IntStream.range(whole.step() + 1, listing.step())
                                .allMatch(step -> (optional >>> step & 1) != 0);
            }
            Chain at = whole;
            while (at != null && at.step() > listing.step()) {
                at = at.previous();
            }
            return at != null && at.step() == listing.step();
        }
    }
}
