package io.sluice.rebalance.plan;

import io.sluice.core.topology.Node;
import io.sluice.core.topology.Shard;
import java.util.List;

/**
 * The replica of a shard that moves go through.
 *
 * @param index the shard's, from 0
 */
public record Site(int index, Shard shard, Node node) {
    /** The other replicas that are up. */
    public List<Node> peers() {
        return shard.live().stream().filter(other -> !other.equals(node)).toList();
    }

    public boolean hasReplicas() {
        return shard.replicas().size() > 1;
    }

    @Override
    public String toString() {
        return "shard " + (index + 1) + " (" + node.identity() + ")";
    }
}
