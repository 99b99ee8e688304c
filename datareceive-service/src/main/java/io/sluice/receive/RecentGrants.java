package io.sluice.receive;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;

/** Asks the node about a caller's grant only if it has not just confirmed it. */
final class RecentGrants {
    private record Asked(Credentials account, String grant) {}

    private final Recent<Asked, Boolean> allowed = new Recent<>();

    void require(ClickHouse node, String grant) {
        var _ = allowed.get(new Asked(node.account(), grant), () -> {
            node.require(grant);
            return true;
        });
    }
}
