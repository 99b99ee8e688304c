package io.sluice.core.topology;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import java.io.Serializable;

/**
 * One shard's node and its services.
 *
 * @param identity what the node calls itself; every address below is checked against it when used
 */
public record Node(int weight, String identity, String httpUrl, String receiveUrl, String offloadUrl)
        implements Serializable {
    public static final int DEFAULT_RECEIVE_PORT = 8471;
    public static final int DEFAULT_OFFLOAD_PORT = 8472;

    /** Reads a table's definition from this node. */
    public TableDefinition read(ClickHouse entry, TableName table) {
        TableDefinition definition = TableDefinition.read(entry.at(httpUrl), table);
        if (!definition.nodeIdentity().equals(identity)) {
            throw new SluiceException(httpUrl + " should be the node " + identity + ", but " + definition.nodeIdentity()
                    + " answered; give the node's own address in its macro sluice_http_url");
        }
        return definition;
    }
}
