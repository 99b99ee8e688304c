package io.sluice.offload.condition;

import io.sluice.analysis.scan.Bits;
import io.sluice.core.vector.Block;
import io.sluice.offload.store.Store;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The distinct values over which a caller's expressions may be evaluated. A tenant gets only those in its own rows,
 * or it could learn of others' from how long an expression takes.
 */
public final class Visible {
    private final Store store;
    private final @Nullable RowFilter filter;
    /** Equal for as long as the filter picks the same rows. */
    private final Object identity;

    private Visible(Store store, @Nullable RowFilter filter, Object identity) {
        this.store = store;
        this.filter = filter;
        this.identity = identity;
    }

    public static Visible all(Store store) {
        return new Visible(store, null, "");
    }

    public static Visible under(Store store, RowFilter filter, String sql) {
        return new Visible(
                store, filter, ConditionEvaluator.isLasting(sql) ? List.of(sql, store.version()) : new Object());
    }

    Store store() {
        return store;
    }

    /** Equal for as long as {@link #codes} and the column's dictionary stay the same. */
    Object key(int column) {
        return List.of(identity, column, store.distinct(column).rows());
    }

    int[] codes(int column) {
        if (filter == null) {
            return IntStream.range(0, store.distinct(column).rows()).toArray();
        }
        return store.memo().find(key(column), int[].class).orElseGet(() -> {
            int[] codes = codesUnder(filter, column);
            store.memo().put(key(column), codes, 4L * codes.length);
            return codes;
        });
    }

    int[] codesUnder(RowFilter rows, int column) {
        return store.segments().parallelStream()
                .flatMapToInt(segment -> Arrays.stream(Bits.rows(rows.select(segment, segment.alive())))
                        .map(segment.column(column)::code))
                .collect(BitSet::new, BitSet::set, BitSet::or)
                .stream()
                .toArray();
    }

    Block values(int column, int[] codes) {
        Block distinct = store.distinct(column);
        return codes.length == distinct.rows() ? distinct : distinct.gather(codes, 0, codes.length);
    }
}
