package io.sluice.offload.condition;

import static java.util.Objects.requireNonNull;

import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.scan.Span;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import io.sluice.core.vector.Block;
import io.sluice.offload.store.Store;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Conditions that read only the time. But for a comparison with a plain date, the engine is asked about some ticks. */
record TimeConditions(Store store, ConditionEvaluator evaluator, Zones zones) {
    /** Three rounds then find any second of a DateTime. */
    private static final int PROBES = 2048;

    /** For conditions that change their truth at most once. */
    List<RowFilter> bounds(List<String> conditions) {
        Map<String, Span> spans = new HashMap<>();
        conditions.forEach(condition -> plainBound(Tokens.of(condition)).ifPresent(span -> spans.put(condition, span)));
        List<String> others = conditions.stream()
                .filter(condition -> !spans.containsKey(condition))
                .toList();
        List<Span> probed = others.isEmpty() ? List.of() : probe(others);
        IntStream.range(0, others.size()).forEach(i -> spans.put(others.get(i), probed.get(i)));
        return conditions.stream()
                .<RowFilter>map(condition -> new RowFilter.Times(requireNonNull(spans.get(condition))))
                .toList();
    }

    List<RowFilter> byTick(List<String> conditions) {
        Block all = times(LongStream.range(store.span().since(), store.span().until()));
        return evaluator.test(conditions, all, all.rows()).stream()
                .<RowFilter>map(accepted -> new RowFilter.Ticks(store.span().since(), accepted))
                .toList();
    }

    private Optional<Span> plainBound(Tokens condition) {
        String zone = store.timeType().zone().isEmpty()
                ? evaluator.zone()
                : store.timeType().zone();
        if (condition.size() != 3 || condition.get(2).kind() != Token.Kind.STRING || zone.isEmpty()) {
            return Optional.empty();
        }
        boolean after = condition.is(1, ">") || condition.is(1, ">=");
        int past = condition.is(1, ">") || condition.is(1, "<=") ? 1 : 0;
        return new Calendar(zones.rules(zone), store.timeType().scale())
                .plainTick(condition.get(2).value()).stream()
                        .mapToObj(tick ->
                                after ? new Span(tick + past, Long.MAX_VALUE) : new Span(Long.MIN_VALUE, tick + past))
                        .findFirst();
    }

    /** Narrows down where each changes, for all together. It covers all times, since older rows may not be resident. */
    private List<Span> probe(List<String> conditions) {
        Span range = store.timeType().widthBytes() == 4
                ? new Span(0, 1L << 32)
                : new Calendar(zones.rules("UTC"), store.timeType().scale())
                        .allTime()
                        .cover(store.span());
        int count = conditions.size();
        long[] low = new long[count];
        long[] high = new long[count];
        Arrays.fill(low, range.since());
        Arrays.fill(high, range.until() - 1);
        boolean[] trueAtFirst = new boolean[count];
        // Invariant: the truth at low is that at the first tick, and it last holds somewhere up to high.
        for (int round = 0; !Arrays.equals(low, high); round++) {
            Block probes = times(IntStream.range(0, count * PROBES)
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
                .mapToObj(c ->
                        trueAtFirst[c] ? new Span(Long.MIN_VALUE, low[c] + 1) : new Span(low[c] + 1, Long.MAX_VALUE))
                .toList();
    }

    private static long probe(long low, long high, int index) {
        return low
                + Long.divideUnsigned(high - low, PROBES - 1) * index
                + Long.remainderUnsigned(high - low, PROBES - 1) * index / (PROBES - 1);
    }

    private Block times(LongStream ticks) {
        Block block = Block.empty(List.of(store.columns().get(Store.TIME)));
        ticks.forEach(block.fixed(0)::add);
        return block;
    }
}
