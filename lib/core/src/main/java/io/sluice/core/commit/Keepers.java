package io.sluice.core.commit;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.stage.LoadLog;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Shard;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The cluster's first few nodes, whose {@link LoadLog}s hold the journals. Of two processes that each write and then read
 * on a majority of them, at least one sees the other.
 *
 * @param nodes in the cluster's order; empty for one that is down
 * @param strict whether a majority is needed; a load without an id that only appends does with one node
 */
public record Keepers(List<Optional<Node>> nodes, Access access, String workDatabase, boolean strict) {
    private static final int MAX_KEEPERS = 5;

    public static Keepers of(List<Shard> shards, Access access, String workDatabase, boolean strict) {
        return new Keepers(
                shards.stream()
                        .flatMap(shard -> shard.replicas().stream())
                        .limit(MAX_KEEPERS)
                        .toList(),
                access,
                workDatabase,
                strict);
    }

    void add(String subject, String id, String run, String event, Object detail) {
        var unused = ask(log -> {
            log.add(subject, id, run, event, detail);
            return true;
        });
    }

    /** Each run's entries from all that answer, as {@link LoadLog#read} picks them. */
    Collection<List<LoadLog.Entry>> runs(List<String> subjects, String condition) {
        return ask(log -> log.read(subjects, condition)).stream()
                .flatMap(List::stream)
                .collect(groupingBy(LoadLog.Entry::run, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private <T> List<T> ask(Function<LoadLog, T> call) {
        return access.retry().call(() -> {
            List<HttpException> failures = new CopyOnWriteArrayList<>();
            List<Optional<T>> answers = Parallel.map(nodes, keeper -> {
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
                    || (strict && 2 * given.size() + (answers.get(0).isPresent() ? 1 : 0) <= nodes.size())) {
                String message =
                        "only %d of the %d nodes that keep the journal are up, so another run cannot be ruled out"
                                .formatted(given.size(), nodes.size());
                throw failures.isEmpty() ? new SluiceException(message) : failures.get(0);
            }
            return given;
        });
    }
}
