/** Exactly-once loads by Stream Load's two-phase commit. It knows nothing of Spark. */
@NullMarked
package io.sluice.doris.load;

import org.jspecify.annotations.NullMarked;
