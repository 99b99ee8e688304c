package io.sluice.core.commit;

import static java.util.Objects.requireNonNull;

import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import java.io.Serializable;
import java.util.List;

/**
 * What every node of a load is told first.
 *
 * @param run tells a repeated request from another load with the same id
 * @param table the local table
 * @param nodes one for each shard; the first holds the decision
 */
public record Load(String id, String run, TableName table, List<Participant> nodes) implements Serializable {
    /** @param tableVersion the {@link TableDefinition#version} that the parts are written for */
    public record Participant(String identity, String receiveUrl, String tableVersion) implements Serializable {}

    public Load {
        Names.loadId(id);
        Names.token(run);
        requireNonNull(table, "table");
        nodes = List.copyOf(nodes);
    }
}
