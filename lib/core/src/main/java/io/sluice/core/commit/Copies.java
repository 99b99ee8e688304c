package io.sluice.core.commit;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Load;
import io.sluice.core.topology.Node;
import java.util.List;

/** Waits until rows that one replica has published are on a second. */
final class Copies {
    private Copies() {}

    /** Returns a warning if no other replica is there to wait for. */
    static List<String> await(Load.Member member, Access access) {
        if (member.replicated().isEmpty()) {
            return List.of();
        }
        for (Node peer : member.peers()) {
            ClickHouse replica = peer.connect(access.account())
                    .with("receive_timeout", Math.max(1, access.patience().toSeconds()));
            try {
                // It returns once the replica has fetched every part that was in the log when it started.
                member.replicated()
                        .forEach(table -> replica.execute("SYSTEM SYNC REPLICA " + table.sql() + " LIGHTWEIGHT"));
                return List.of();
            } catch (HttpException e) {
                if (!e.isTransient()) {
                    throw new SluiceException(
                            "the replica " + peer.identity() + " has not fetched the rows: " + e.getMessage(), e);
                }
            }
        }
        return List.of("no other replica of " + member.node().identity()
                + " is up, so its new rows have one copy until one returns");
    }
}
