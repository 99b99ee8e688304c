package io.sluice.offload;

import io.sluice.analysis.query.Arguments;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Totals;
import io.sluice.bridge.BridgeRequest;
import io.sluice.bridge.ShardStatus;
import io.sluice.bridge.ViewSet;
import io.sluice.core.move.MoveCounter;
import io.sluice.offload.store.Source;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one sidecar asks of a shard's.
 *
 * @param id under which it can be cancelled
 * @param node the identity that the shard's node must have
 */
record ShardRequest(
        String id,
        BridgeRequest.Operation operation,
        String node,
        Source source,
        ViewSet views,
        @Nullable View view,
        Arguments arguments) {
    static final List<String> PATH = List.of("v1", "shard");
    static final List<String> CANCEL_PATH = List.of("v1", "cancel");

    /**
     * @param scattered that there is no answer, since the shard's users are not all its own
     * @param scale of the ticks in the rows
     * @param moves of the nodes whose rows it counted, read after those
     * @param status but for an analysis
     */
    record Answer(
            boolean scattered,
            List<Totals.Row> rows,
            int scale,
            Set<String> engines,
            List<MoveCounter.Reading> moves,
            @Nullable ShardStatus status) {
        static final Answer SCATTERED = new Answer(true, List.of(), 0, Set.of(), List.of(), null);

        static Answer of(@Nullable ShardStatus status) {
            return new Answer(false, List.of(), 0, Set.of(), List.of(), status);
        }
    }
}
