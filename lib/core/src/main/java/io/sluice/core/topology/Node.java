package io.sluice.core.topology;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.HttpException;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import java.io.Serializable;

/**
 * One replica and its services.
 *
 * @param identity what the node calls itself; every address below is checked against it when used
 * @param balanced whether {@code httpUrl} is a load balancer's
 */
public record Node(String identity, String httpUrl, boolean balanced, String receiveUrl, String offloadUrl)
        implements Serializable {
    public static final int DEFAULT_RECEIVE_PORT = 8471;
    public static final int DEFAULT_OFFLOAD_PORT = 8472;

    public ClickHouse connect(Credentials account) {
        return new ClickHouse(httpUrl, account).pinnedTo(balanced ? identity : "");
    }

    /** This node if its own address leads to it, and else the same node through the entry. */
    public Node reachedFrom(ClickHouse entry) {
        try {
            if (entry.at(httpUrl).identity().equals(identity)) {
                return this;
            }
        } catch (HttpException e) {
            // The cluster reaches it, so only this process cannot.
        }
        return behind(entry.url());
    }

    Node behind(String balancerUrl) {
        return new Node(identity, balancerUrl, true, receiveUrl, offloadUrl);
    }

    /** Reads a table's definition from this node. */
    public TableDefinition read(Credentials account, TableName table) {
        TableDefinition definition = TableDefinition.read(connect(account), table);
        if (!definition.nodeIdentity().equals(identity)) {
            throw new SluiceException(httpUrl + " should be the node " + identity + ", but " + definition.nodeIdentity()
                    + " answered; give the node's own address in its macro sluice_http_url");
        }
        return definition;
    }
}
