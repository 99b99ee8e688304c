package io.sluice.core.topology;

import io.sluice.core.Parallel;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * @param replicas in the cluster's order; empty for one that is down
 * @param internalReplication whether a Distributed INSERT writes to one replica, and not to each
 */
public record Shard(int weight, boolean internalReplication, List<Optional<Node>> replicas) {
    public static Shard alone(Node node) {
        return new Shard(1, true, List.of(Optional.of(node)));
    }

    public List<Node> live() {
        return replicas.stream().flatMap(Optional::stream).toList();
    }

    Shard map(UnaryOperator<Node> change) {
        return new Shard(weight, internalReplication, Parallel.map(replicas, replica -> replica.map(change)));
    }
}
