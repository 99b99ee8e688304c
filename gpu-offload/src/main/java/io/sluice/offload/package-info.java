/** The sidecar. The one that a view calls asks every shard's sidecar for its own users' totals, and adds them up. */
@NullMarked
package io.sluice.offload;

import org.jspecify.annotations.NullMarked;
