package io.sluice.core.commit;

import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Load;
import io.sluice.core.sql.TableName;
import io.sluice.core.topology.Node;
import java.util.List;

/** Waits until rows that one replica has published are on a second. */
public final class Copies {
    private Copies() {}

    /** Returns once the replica has fetched or dropped every part that was in the log when it was called. */
    public static void catchUp(Node replica, TableName table, Access access) {
        replica.connect(access.account())
                .with("receive_timeout", Math.max(1, access.patience().toSeconds()))
                .execute("SYSTEM SYNC REPLICA " + table.sql() + " LIGHTWEIGHT");
    }

    /** Returns a warning if no other replica is there to wait for. */
    static List<String> await(Load.Member member, Access access) {
        if (member.replicated().isEmpty()) {
            return List.of();
        }
        for (Node peer : member.peers()) {

            try {
                member.replicated().forEach(table -> catchUp(peer, table, access));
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
