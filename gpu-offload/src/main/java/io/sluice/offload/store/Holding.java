package io.sluice.offload.store;

import io.sluice.core.table.PartName;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rows that a store has of one {@link TableShape.Unit}. */
final class Holding {
    /** Users are hashed into so many buckets, and only the buckets that differ are read again. */
    static final int BUCKETS = 1024;

    /** All that decides a unit's rows. */
    record Version(String definition, Set<TableState.Part> parts, Set<String> patches) {
        static Version of(Collection<TableState.Part> parts, TableState state) {
            Set<String> patches = parts.stream()
                    .flatMap(part -> state.patches().getOrDefault(PartName.partitionOf(part.name()), Set.of()).stream())
                    .collect(Collectors.toSet());
            return new Version(state.definition(), Set.copyOf(parts), patches);
        }
    }

    /** Marks the rows in the store. */
    final int origin;
    /** For each bucket, the sum of its rows' hashes. */
    final long[] sums = new long[BUCKETS];
    /** What the rows are known to equal. */
    @Nullable
    Version version;

    Holding(int origin) {
        this.origin = origin;
    }
}
