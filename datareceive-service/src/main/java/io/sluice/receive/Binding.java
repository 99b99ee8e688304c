package io.sluice.receive;

import io.sluice.core.protocol.Load;
import io.sluice.core.table.Disk;

/**
 * Ties a run to this node, and to the disk that its uploads go to.
 *
 * @param position this node's place among the load's
 * @param disk as the node reported it; no request can name it
 */
record Binding(Load load, int position, Disk disk) {
    static final String RECORD = "binding";
}
