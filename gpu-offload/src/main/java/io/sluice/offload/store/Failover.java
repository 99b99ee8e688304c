package io.sluice.offload.store;

import io.sluice.core.client.HttpException;
import io.sluice.core.topology.Node;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** Chooses among a shard's replicas. */
public final class Failover {
    private Failover() {}

    /** The answer of the first that gives one: the own node if it is among them, and then the others in order. */
    public static <T> T ask(List<Node> replicas, String ownIdentity, Function<Node, T> call) {
        Iterator<Node> nodes = replicas.stream()
                .sorted(Comparator.comparing(node -> !node.identity().equals(ownIdentity)))
                .iterator();
        while (true) {
            try {
                return call.apply(nodes.next());
            } catch (HttpException e) {
                if (e.status() != HttpException.UNAVAILABLE || !nodes.hasNext()) {
                    throw e;
                }
            }
        }
    }
}
