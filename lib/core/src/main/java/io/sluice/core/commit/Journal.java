package io.sluice.core.commit;

import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Load;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.LoadLog;
import io.sluice.core.topology.Topology;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Every run of a load into one table, whichever its route or replicas. A run writes that it is about to commit and then
 * reads; so of two runs that must not both commit, at least one sees the other.
 */
public record Journal(Keepers keepers, TableName table) {
    enum Event {
        /** With the {@link Load}. */
        BEGUN,
        ALIVE,
        /** With the {@link Load} again, as this write may reach other keepers. */
        COMMITTING,
        /** Every node has carried out the {@link Decision}. */
        ENDED
    }

    /** @param quietSeconds since its last event */
    record Run(Load load, boolean committing, @Nullable Decision end, long quietSeconds) {}

    public static Journal of(Topology topology, Access access, String workDatabase, boolean strict) {
        return new Journal(Keepers.of(topology.shards(), access, workDatabase, strict), topology.localTable());
    }

    /** The loads that may be replacing partitions of these tables. */
    public static List<Load> overwrites(Keepers keepers, List<TableName> tables) {
        List<String> unended = read(keepers, tables, "event = 'COMMITTING' AND " + LoadLog.UNENDED).stream()
                .filter(run -> run.load().mode().overwrites())
                .map(run -> run.load().run())
                .toList();
        // Another keeper may know of their end.
        return unended.isEmpty()
                ? List.of()
                : read(keepers, tables, "run IN " + Sql.literals(unended)).stream()
                        .filter(run -> run.end() == null)
                        .map(Run::load)
                        .toList();
    }

    Access access() {
        return keepers.access();
    }

    void write(Load load, Event event, Object detail) {
        keepers.add(table.sql(), load.id(), load.run(), event.name(), detail);
    }

    /** The runs of this id, and all that have not ended. */
    List<Run> relevantTo(String id) {
        return read(keepers, List.of(table), "id = " + Sql.literal(id) + " OR " + LoadLog.UNENDED);
    }

    /** The runs that have not ended, and the latest that have. */
    List<Run> recent(int count) {
        return read(keepers, List.of(table), LoadLog.recent(count));
    }

    private static List<Run> read(Keepers keepers, List<TableName> tables, String condition) {
        return keepers.runs(tables.stream().map(TableName::sql).toList(), condition).stream()
                .flatMap(entries ->
                        detail(entries, Event.BEGUN, Load.class)
                                .or(() -> detail(entries, Event.COMMITTING, Load.class))
                                .stream()
                                .map(load -> new Run(
                                        load,
                                        detail(entries, Event.COMMITTING, Load.class)
                                                .isPresent(),
                                        detail(entries, Event.ENDED, Decision.class)
                                                .orElse(null),
                                        LoadLog.quietSeconds(entries))))
                .toList();
    }

    private static <T> Optional<T> detail(List<LoadLog.Entry> entries, Event event, Class<T> type) {
        return LoadLog.details(entries, event, type).findFirst();
    }
}
