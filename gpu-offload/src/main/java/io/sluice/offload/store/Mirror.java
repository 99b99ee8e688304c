package io.sluice.offload.store;

import io.sluice.bridge.Dataset;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A store, with the feeds that keep it equal to its source. */
final class Mirror {
    private final TableShape shape;
    private final Store store;
    private final List<Feed> feeds;
    /** On each shard, when the shape was last found to hold. */
    private List<String> definitions = List.of();

    private boolean whole;

    Mirror(TableShape shape, int shards, long horizon, LongSupplier allowance) {
        this.shape = shape;
        store = new Store(shape.columns(), horizon, allowance);
        feeds = Stream.generate(() -> new Feed(shape, store)).limit(shards).toList();
    }

    Store store() {
        return store;
    }

    /** Whether the store equals its source as it was at some moment. */
    boolean isWhole() {
        return whole;
    }

    boolean matches(Source source, List<TableState> states) {
        return store.horizon() >= oldestWanted(source)
                && IntStream.range(0, feeds.size()).allMatch(i -> feeds.get(i).matches(states.get(i)));
    }

    /** Catches up with the given states or later ones. Returns false if the table now has another shape. */
    boolean follow(Source source, List<TableState> states, Supplier<TableShape> shapes) {
        whole = false;
        if (!keepsShape(states, shapes)) {
            return false;
        }
        store.raiseHorizon(oldestWanted(source));
        List<TableState> later = IntStream.range(0, feeds.size())
                .mapToObj(i -> feeds.get(i).matches(states.get(i))
                        ? states.get(i)
                        : feeds.get(i).follow(source, states.get(i)))
                .toList();
        store.fit(new ArrayList<>());
        whole = keepsShape(later, shapes);
        return whole;
    }

    /** With a day to spare, for every time zone. */
    static long oldestWantedSecond(Dataset dataset) {
        return dataset.residentDays() == 0
                ? Long.MIN_VALUE
                : Math.max(0, LocalDate.now(ZoneOffset.UTC).toEpochDay() - dataset.residentDays() - 1) * 86_400;
    }

    private long oldestWanted(Source source) {
        long second = oldestWantedSecond(source.dataset());
        return second == Long.MIN_VALUE ? second : second * Store.ticksPerSecond(store.columns());
    }

    private boolean keepsShape(List<TableState> states, Supplier<TableShape> shapes) {
        List<String> now = states.stream().map(TableState::definition).toList();
        boolean same = now.equals(definitions) || shapes.get().equals(shape);
        definitions = same ? now : definitions;
        return same;
    }
}
