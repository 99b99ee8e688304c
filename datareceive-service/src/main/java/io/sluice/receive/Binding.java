package io.sluice.receive;

import io.sluice.core.commit.Load;

/**
 * Ties a load to one table on this node, as it was when the load began.
 *
 * @param position this node's place among the load's
 * @param tableDirectory as the node reported it; no request can name it
 */
record Binding(Load load, int position, String tableUuid, String tableStructure, String tableDirectory) {}
