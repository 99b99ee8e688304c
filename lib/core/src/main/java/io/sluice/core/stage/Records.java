package io.sluice.core.stage;

import java.util.Optional;

/** One run's durable records on one node. Each is created once and never changed. */
public interface Records {
    /** The {@link Prepared} that the node has promised it can publish. */
    String PREPARED = "prepared";

    /** The {@link Decision} that stands. On the load's first node, this is the commit point. */
    String DECISION = "decision";

    /** The decision has been carried out. */
    String FINISHED = "finished";

    /** Returns false, and changes nothing, if there is a record of that name. */
    boolean create(String name, Object value);

    <T> Optional<T> read(String name, Class<T> type);

    /** Creates the record unless it exists, and returns the one that stands. */
    default <T> T first(String name, T value, Class<T> type) {
        return create(name, value) ? value : read(name, type).orElseThrow();
    }

    default boolean has(String name) {
        return read(name, Object.class).isPresent();
    }
}
