package io.sluice.offload;

import io.sluice.audience.Dictionary;
import io.sluice.audience.Snapshot;
import io.sluice.audience.Space;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.sql.Sql;
import io.sluice.core.type.Column;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ScalarVector;
import io.sluice.offload.store.Segment;
import io.sluice.offload.store.Store;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Narrows a store's segments to an audience by taking the other users' rows for dead, which every engine and analysis
 * already passes over. It keeps each user's dense id, and the last few audiences with their narrowed segments.
 */
final class AudienceFilter {
    private static final int KEPT = 16;

    private static final class Held {
        final Snapshot members;
        final Dictionary dictionary;
        List<Segment> whole = List.of();
        List<Segment> narrowed = List.of();

        /** The dictionary is read second, so it has all the members. */
        Held(Space space, long version) {
            members = Snapshot.read(space, version);
            dictionary = Dictionary.read(space);
        }
    }

    private final ClickHouse reader;
    private final SequencedMap<Long, Held> audiences = new LinkedHashMap<>(KEPT, 0.75f, true);

    /** Of each user code, or -1. */
    private long[] dense = {};

    /** The dictionary in which those without an id were last looked for. */
    private @Nullable Dictionary searched;

    AudienceFilter(ClickHouse reader) {
        this.reader = reader;
    }

    /** The same list for as long as the store's is. */
    @SuppressWarnings("ReferenceEquality")
    synchronized List<Segment> narrow(Store store, String database, long version) {
        Held held = audiences.computeIfAbsent(version, _ -> new Held(Space.open(reader, database), version));
        if (audiences.size() > KEPT) {
            audiences.pollFirstEntry();
        }
        if (held.whole != store.segments()) {
            long[] ids = identify(store, held.dictionary);
            Map<Segment, Segment> before = new HashMap<>();
            IntStream.range(0, held.whole.size()).forEach(i -> before.put(held.whole.get(i), held.narrowed.get(i)));
            held.narrowed = store.segments().parallelStream()
                    .map(segment -> Optional.ofNullable(before.get(segment))
                            .orElseGet(() -> segment.keeping(segment.rowsOf(user -> held.members.contains(ids[user])))))
                    .toList();
            held.whole = store.segments();
        }
        return held.narrowed;
    }

    /** Looks up the users that are new here, and if ids have been handed out since, those who had none. */
    private long[] identify(Store store, Dictionary needed) {
        Dictionary last = searched;
        boolean sameSpace =
                last != null && last.space().layout().equals(needed.space().layout());
        Dictionary dictionary = last != null && sameSpace && last.generation() >= needed.generation() ? last : needed;
        Block users = store.distinct(Store.USER);
        long[] known = sameSpace ? dense : new long[0];
        int from = dictionary.equals(last) ? known.length : 0;
        int[] open = IntStream.range(from, users.rows())
                .filter(user -> user >= known.length || known[user] < 0)
                .toArray();
        long[] ids = Arrays.copyOf(known, users.rows());
        if (open.length > 0) {
            long[] found = dictionary.denseIds(asIds(users.gather(open, 0, open.length), dictionary.space()));
            IntStream.range(0, open.length).forEach(i -> ids[open[i]] = found[i]);
        }
        dense = ids;
        searched = dictionary;
        return ids;
    }

    private ScalarVector asIds(Block users, Space space) {
        Column own = users.columns().getFirst();
        if (own.type().name().equals(space.layout().idType())) {
            return users.scalar(0);
        }
        String cast = "accurateCast(toString(%s), %s)"
                .formatted(
                        Sql.identifier(own.name()), Sql.literal(space.layout().idType()));
        return new Evaluator(reader)
                .evaluate(List.of(cast), users, users.rows())
                .scalar(0);
    }
}
