package io.sluice.offload.condition;

import io.sluice.analysis.scan.Span;
import io.sluice.core.vector.Block;
import io.sluice.offload.store.Store;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Conditions that read only the time. Sluice parses no date and knows no zone: it asks the engine about seconds. */
record TimeConditions(Store store, ConditionEvaluator evaluator) {
    /** Two rounds then find a second in half a year, and three in any range. */
    private static final int PROBES = 4096;

    /** For conditions that change their truth at most once: narrows down where, for all of them together. */
    List<RowFilter> bounds(List<String> conditions) {
        int count = conditions.size();
        long[] low = new long[count];
        long[] high = new long[count];
        Arrays.fill(low, store.firstSecond());
        Arrays.fill(high, store.lastSecond());
        boolean[] trueAtFirst = new boolean[count];
        // Invariant: the truth at low is that at the first second, and it last holds somewhere up to high.
        for (int round = 0; round == 0 || !Arrays.equals(low, high); round++) {
            Block probes = seconds(IntStream.range(0, count * PROBES)
                    .mapToLong(i -> probe(low[i / PROBES], high[i / PROBES], i % PROBES)));
            List<byte[]> truths = evaluator.test(conditions, probes, probes.rows());
            for (int c = 0; c < count; c++) {
                if (round == 0) {
                    trueAtFirst[c] = truths.get(c)[c * PROBES] != 0;
                }
                int same = 1;
                while (same < PROBES && (truths.get(c)[c * PROBES + same] != 0) == trueAtFirst[c]) {
                    same++;
                }
                long from = probe(low[c], high[c], same - 1);
                high[c] = same == PROBES ? from : Math.max(from, probe(low[c], high[c], same) - 1);
                low[c] = from;
            }
        }
        return IntStream.range(0, count)
                .<RowFilter>mapToObj(c -> new RowFilter.Times(
                        trueAtFirst[c] ? new Span(Long.MIN_VALUE, low[c] + 1) : new Span(low[c] + 1, Long.MAX_VALUE)))
                .toList();
    }

    List<RowFilter> bySecond(List<String> conditions) {
        Block all = seconds(LongStream.rangeClosed(store.firstSecond(), store.lastSecond()));
        return evaluator.test(conditions, all, all.rows()).stream()
                .<RowFilter>map(accepted -> new RowFilter.Ticks(store.firstSecond(), accepted))
                .toList();
    }

    private static long probe(long low, long high, int index) {
        return low + (high - low) * index / (PROBES - 1);
    }

    private Block seconds(LongStream values) {
        Block block = Block.empty(List.of(store.columns().get(Store.TIME)));
        values.forEach(block.fixed(0)::add);
        return block;
    }
}
