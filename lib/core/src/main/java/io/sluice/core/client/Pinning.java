package io.sluice.core.client;

import java.util.UUID;
import java.util.function.Function;

/**
 * Reaches one node through a load balancer. An HTTP session exists only on the node that opened it, and any other
 * refuses a request for it before running anything. So a request can be sent until it lands on that node.
 */
final class Pinning {
    private static final int SESSION_NOT_FOUND = 372;
    private static final int SESSION_IS_LOCKED = 373;
    private static final int MAX_TRIES = 300;

    private Pinning() {}

    static <T> T call(ClickHouse balancer, String identity, Function<ClickHouse, T> request) {
        ClickHouse session = open(balancer, identity).with("session_check", 1);
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            try {
                return request.apply(session);
            } catch (ClickHouseException e) {
                if (e.code() != SESSION_NOT_FOUND && e.code() != SESSION_IS_LOCKED) {
                    throw e;
                }
            }
        }
        throw unreached(balancer, identity);
    }

    private static ClickHouse open(ClickHouse balancer, String identity) {
        String id = UUID.randomUUID().toString();
        ClickHouse probe = new ClickHouse(balancer.url(), balancer.account()).with("session_id", id);
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            // A new id each time, or the other nodes would know the session too.
            if (probe.with("session_id", id + tries).identity().equals(identity)) {
                return balancer.with("session_id", id + tries);
            }
        }
        throw unreached(balancer, identity);
    }

    private static HttpException unreached(ClickHouse balancer, String identity) {
        return new HttpException(
                HttpException.UNAVAILABLE,
                balancer.url() + " does not lead to the node " + identity
                        + "; a load balancer must spread one client's connections over all nodes");
    }
}
