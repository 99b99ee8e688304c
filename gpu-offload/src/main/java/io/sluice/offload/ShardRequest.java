package io.sluice.offload;

import io.sluice.analysis.FunnelQuery;
import io.sluice.bridge.BridgeRequest;
import io.sluice.bridge.ShardStatus;
import io.sluice.offload.store.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one sidecar asks of a shard's.
 *
 * @param node the identity that the shard's node must have
 * @param funnel only for that operation
 */
record ShardRequest(
        BridgeRequest.Operation operation,
        String node,
        Source source,
        @Nullable FunnelQuery funnel,
        String timeZone) {
    static final List<String> PATH = List.of("v1", "shard");

    record Answer(ShardStatus status, long[] funnel) {
        static Answer of(ShardStatus status) {
            return new Answer(status, new long[0]);
        }
    }
}
