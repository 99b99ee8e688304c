package io.sluice.offload.store;

import static java.util.Objects.requireNonNull;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.table.TableDefinition;
import io.sluice.offload.store.PartReader.Content;
import io.sluice.offload.store.TableState.Part;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A store, with the parts that it stands for. New parts are added to it. Parts that replace known ones, by a merge or a
 * mutation, need no reading if they hold the same rows, which the engine's own sums show. Anything else needs a new
 * mirror.
 */
final class Mirror {
    private static final int MAX_ROUNDS = 3;

    private final Store store;
    private final PartReader parts;
    private final Supplier<TableState> states;
    private final TableState origin;
    private final Map<Part, Content> known = new HashMap<>();

    /** Loads the table. One statement reads it, so the rows are those of one moment after {@code before}. */
    Mirror(ClickHouse reader, Source source, String node, TableState before) {
        TableDefinition table = TableDefinition.read(reader, source.localTable());
        if (!table.nodeIdentity().equals(node)) {
            throw new SluiceException("this sidecar belongs to the node " + table.nodeIdentity() + ", not to " + node
                    + "; check that node's macro sluice_offload_url");
        }
        this.store = new Store(source.columns(table), before.rows());
        this.parts = new PartReader(reader, source, store);
        this.states = () -> TableState.read(reader, source);
        this.origin = before;
        Map<String, Part> listed = before.parts().stream().collect(Collectors.toMap(Part::name, part -> part));
        // A part that was made after the listing has no hash yet, and will be compared by content.
        parts.loadAll()
                .forEach((name, content) -> known.put(listed.getOrDefault(name, new Part(name, "", 0)), content));
    }

    Store store() {
        return store;
    }

    boolean matches(TableState state) {
        return sameBasis(state) && known.keySet().equals(state.parts());
    }

    /** Catches up with the given state or a later one. After false, or an exception, this mirror is of no more use. */
    boolean follow(TableState first) {
        TableState state = first;
        for (int round = 0; round < MAX_ROUNDS && sameBasis(state) && !store.isOutgrownBy(state.rows()); round++) {
            Set<Part> active = state.parts();
            List<Part> gone = known.keySet().stream()
                    .filter(part -> !active.contains(part))
                    .toList();
            Map<Boolean, List<Part>> arrived = active.stream()
                    .filter(part -> !known.containsKey(part))
                    .collect(Collectors.partitioningBy(part -> gone.stream().anyMatch(part::overlaps)));
            List<Part> successors = requireNonNull(arrived.get(true));
            List<Part> fresh = requireNonNull(arrived.get(false));

            Map<String, Content> found = new HashMap<>(successors.isEmpty() ? Map.of() : parts.summarize(successors));
            if (!total(found.values().stream()).equals(total(gone.stream().map(known::get)))) {
                return false;
            }
            gone.forEach(known::remove);
            found.putAll(parts.load(fresh));

            // A part that gave no rows is empty if it is still there, and else was merged away before it was read.
            TableState later = found.size() == successors.size() + fresh.size() ? state : states.get();
            for (Part part : Stream.concat(successors.stream(), fresh.stream()).toList()) {
                if (found.containsKey(part.name()) || later.parts().contains(part)) {
                    known.put(part, found.getOrDefault(part.name(), Content.NONE));
                }
            }
            if (matches(state)) {
                return true;
            }
            state = later;
        }
        return false;
    }

    private boolean sameBasis(TableState state) {
        return origin.definition().equals(state.definition())
                && origin.patches().equals(state.patches());
    }

    private static Content total(Stream<Content> contents) {
        return contents.reduce(Content.NONE, Content::plus);
    }
}
