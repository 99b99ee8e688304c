package io.sluice.offload.store;

import io.sluice.bridge.Dataset;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.move.MoveCounter;
import io.sluice.core.sql.TableName;
import io.sluice.core.topology.Node;
import java.util.List;

/**
 * Where one sidecar's rows come from: its own node, or else every shard.
 *
 * @param misplaced an expression that is true for a row whose user belongs on another shard
 * @param owned a condition that picks this sidecar's users
 * @param shards the replicas of each shard; empty for the own node alone
 * @param layout changes when a rebalance has put every row in place
 */
public record Source(
        Dataset dataset, TableName localTable, String misplaced, String owned, List<List<Node>> shards, String layout) {
    /** For {@code misplaced}. */
    public static final String NEVER = "0";

    /** A row is on another shard than its user's. */
    public static final class Scattered extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    public boolean exchanges() {
        return !shards.isEmpty();
    }

    /** Each node's, to be read after its rows. A table on one shard has no moves. */
    List<MoveCounter> counters(List<TableState> states) {
        return exchanges() || !misplaced.equals(NEVER)
                ? states.stream()
                        .map(state -> new MoveCounter(state.node(), localTable))
                        .toList()
                : List.of();
    }

    /** Which replicas are up makes no difference. */
    boolean givesSameRows(Source other) {
        return List.of(dataset, localTable, misplaced, owned)
                .equals(List.of(other.dataset, other.localTable, other.misplaced, other.owned));
    }

    /** The state of the table on one replica of each shard that is read. */
    List<TableState> states(ClickHouse own, String ownIdentity) {
        if (!exchanges()) {
            return List.of(TableState.read(own, this));
        }
        return Parallel.map(
                shards,
                replicas -> Failover.ask(
                        replicas,
                        ownIdentity,
                        node -> TableState.read(
                                node.identity().equals(ownIdentity) ? own : own.at(node.httpUrl()), this)));
    }
}
