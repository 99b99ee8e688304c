package io.sluice.core.stage;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.durable.DurableFiles;
import io.sluice.core.sql.Sql;
import java.util.List;
import java.util.Optional;

/**
 * Records as the comments of views in the work database: creating a view is atomic and synced, and fails if it exists.
 * When the run has finished they are dropped, and its decision is kept in the {@link LoadLog}, which then overrules any
 * record that a late caller creates anew.
 */
record SqlRecords(Scratch scratch) implements Records {
    private static final int TABLE_EXISTS = 57;

    @Override
    public boolean create(String name, Object value) {
        if (name.equals(FINISHED)) {
            boolean first = finished().isEmpty();
            if (first) {
                log().add("", scratch.run(), scratch.run(), FINISHED, value);
            }
            return first;
        }
        try {
            scratch.node()
                    .execute("CREATE VIEW %s AS (SELECT 1) COMMENT %s"
                            .formatted(scratch.name(name).sql(), Sql.literal(DurableFiles.encode(value))));
            return finished().isEmpty();
        } catch (ClickHouseException e) {
            if (e.code() == TABLE_EXISTS) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public <T> Optional<T> read(String name, Class<T> type) {
        Optional<String> comment = name.equals(FINISHED)
                ? Optional.empty()
                : scratch
                        .node()
                        .values("SELECT comment FROM system.tables WHERE "
                                + scratch.name(name).matches("name"))
                        .stream()
                        .findFirst();
        return (name.equals(DECISION) || name.equals(FINISHED) ? finished() : Optional.<String>empty())
                .map(decision -> Json.read(decision, type))
                .or(() -> comment.map(text -> DurableFiles.decode(text, scratch.name(name), type)));
    }

    private Optional<String> finished() {
        return log().read(List.of(""), "id = " + Sql.literal(scratch.run())).stream()
                .map(LoadLog.Entry::detail)
                .findFirst();
    }

    private LoadLog log() {
        return new LoadLog(scratch.node(), scratch.database());
    }
}
