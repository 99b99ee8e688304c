package io.sluice.core.commit;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Load;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.LoadLog;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Every run of a load into one table, whichever its route or replicas. It is kept in the {@link LoadLog} of the
 * cluster's first few nodes. A run writes that it is about to commit and then reads, each on a majority of them; so of
 * two runs that must not both commit, at least one sees the other.
 *
 * @param keepers in the cluster's order; empty for one that is down
 * @param strict whether a majority is needed; a load without an id that only appends does with one node
 */
public record Journal(
        List<Optional<Node>> keepers, Access access, String workDatabase, TableName table, boolean strict) {
    private static final int MAX_KEEPERS = 5;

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
        return new Journal(
                topology.shards().stream()
                        .flatMap(shard -> shard.replicas().stream())
                        .limit(MAX_KEEPERS)
                        .toList(),
                access,
                workDatabase,
                topology.localTable(),
                strict);
    }

    void write(Load load, Event event, Object detail) {
        var unused = onKeepers(log -> {
            log.add(table.sql(), load.id(), load.run(), event.name(), detail);
            return true;
        });
    }

    /** The runs of this id, and all that have not ended. */
    List<Run> relevantTo(String id) {
        return read("id = " + Sql.literal(id) + " OR run NOT IN (SELECT run FROM own WHERE event = 'ENDED')");
    }

    /** The runs that have not ended, and the latest that have. */
    List<Run> recent(int count) {
        return read(
                "run NOT IN (SELECT run FROM own WHERE event = 'ENDED') OR run IN (SELECT run FROM own WHERE event = 'ENDED' ORDER BY time DESC LIMIT "
                        + count + ")");
    }

    private List<Run> read(String condition) {
        return onKeepers(log -> log.read(table.sql(), condition)).stream()
                .flatMap(List::stream)
                .collect(groupingBy(LoadLog.Entry::run, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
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
                                        entries.stream()
                                                .mapToLong(LoadLog.Entry::ageSeconds)
                                                .min()
                                                .orElseThrow())))
                .toList();
    }

    private static <T> Optional<T> detail(List<LoadLog.Entry> entries, Event event, Class<T> type) {
        return entries.stream()
                .filter(entry -> entry.event().equals(event.name()))
                .findFirst()
                .map(entry -> Json.read(entry.detail(), type));
    }

    private <T> List<T> onKeepers(Function<LoadLog, T> call) {
        return access.retry().call(() -> {
            List<HttpException> failures = new CopyOnWriteArrayList<>();
            List<Optional<T>> answers = Parallel.map(keepers, keeper -> {
                try {
                    return keeper.map(node -> call.apply(new LoadLog(node.connect(access.account()), workDatabase)));
                } catch (HttpException e) {
                    if (!e.isTransient()) {
                        throw e;
                    }
                    failures.add(e);
                    return Optional.<T>empty();
                }
            });
            List<T> given = answers.stream().flatMap(Optional::stream).toList();
            // Exactly half is a majority if it has the first keeper.
            if (given.isEmpty()
                    || (strict && 2 * given.size() + (answers.get(0).isPresent() ? 1 : 0) <= keepers.size())) {
                String message =
                        "only %d of the %d nodes that record the loads of %s are up, so another run of this load cannot be ruled out"
                                .formatted(given.size(), keepers.size(), table);
                throw failures.isEmpty() ? new SluiceException(message) : failures.get(0);
            }
            return given;
        });
    }
}
