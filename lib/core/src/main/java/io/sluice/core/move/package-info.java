/** What the rebalancer, DataReceive and the sidecar must agree on about a move: its messages, and what they read of a table. */
@NullMarked
package io.sluice.core.move;

import org.jspecify.annotations.NullMarked;
