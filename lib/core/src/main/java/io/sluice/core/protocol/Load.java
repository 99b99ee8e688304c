package io.sluice.core.protocol;

import static java.util.Objects.requireNonNull;

import io.sluice.core.sql.TableName;
import io.sluice.core.topology.Node;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One run of a load, as every node is told it first.
 *
 * @param id the user's name for the load, or else the run
 * @param table the local table
 * @param nodes those that take rows; the first holds the decision
 * @param ordered whether the table's rows depend on which of two loads came later
 */
public record Load(
        String id,
        String run,
        TableName table,
        Route route,
        Mode mode,
        String workDatabase,
        List<Member> nodes,
        boolean ordered)
        implements Serializable {
    /**
     * @param version the {@link Flow#version} that the rows are written for
     * @param peers the other replicas that were up, which fetch the rows from this one
     * @param replicated the tables that they fetch
     */
    public record Member(Node node, int shard, String version, List<Node> peers, List<TableName> replicated)
            implements Serializable {}

    public Load {
        Names.loadId(id);
        Names.token(run);
        requireNonNull(table, "table");
        requireNonNull(route, "route");
        requireNonNull(mode, "mode");
        requireNonNull(workDatabase, "workDatabase");
        nodes = List.copyOf(nodes);
    }

    /** Whether the node at this position only gets a copy of another's rows. */
    public boolean mirrors(int position) {
        return position > 0
                && nodes.get(position - 1).shard() == nodes.get(position).shard();
    }

    /** The positions of the nodes that take a shard's rows. */
    public List<Integer> nodesOf(int shard) {
        return IntStream.range(0, nodes.size())
                .filter(position -> nodes.get(position).shard() == shard)
                .boxed()
                .toList();
    }

    /** Whether the two must not commit side by side. */
    public boolean conflictsWith(Load other) {
        return id.equals(other.id) || (mode.overwrites() && other.mode.overwrites());
    }

    /** Whether it matters which of the two shows first. */
    public boolean mustFollow(Load other) {
        return conflictsWith(other) || ordered || mode.overwrites() || other.mode.overwrites();
    }
}
