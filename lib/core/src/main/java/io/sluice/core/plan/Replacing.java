package io.sluice.core.plan;

import io.sluice.core.sort.KeyRuns;
import io.sluice.core.table.EngineClause;
import io.sluice.core.table.Flow;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ScalarVector;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an INSERT does to a ReplacingMergeTree's rows with equal keys. It is the one fold that tasks do themselves: it
 * only leaves rows out, and spares the node a rewrite of every part.
 *
 * @param version a column, or empty
 */
public record Replacing(String version) implements Serializable {
    /**
     * Null unless tasks may fold. Views get the rows unfolded.
     *
     * @param flows one for each node, all with the same engine and arguments
     */
    static @Nullable Replacing of(List<Flow> flows, RowKeys keys) {
        EngineClause engine = flows.get(0).table().clause();
        if (!engine.family().equals("ReplacingMergeTree")
                || keys.sorting().isEmpty()
                || flows.stream().anyMatch(flow -> !flow.views().isEmpty())) {
            return null;
        }
        return new Replacing(
                engine.arguments().isEmpty()
                        ? ""
                        : engine.arguments().get(0).get(0).value());
    }

    /** Keeps each key's last row of the highest version at the start of {@code order[from..to)}, and returns their end. */
    public int fold(Block block, KeyRuns keys, int[] order, int from, int to) {
        ScalarVector versions = version.isEmpty() ? null : block.scalar(block.indexOf(version));
        int end = from + 1;
        for (int i = from + 1; i < to; i++) {
            if (keys.startsRun(i)) {
                order[end++] = order[i];
            } else if (versions == null || versions.compare(order[i], order[end - 1]) >= 0) {
                order[end - 1] = order[i];
            }
        }
        return end;
    }
}
