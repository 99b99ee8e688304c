/** Functions that the engine runs in processes of its own, over one user's events. They need no sidecar. */
@NullMarked
package io.sluice.bridge.udf;

import org.jspecify.annotations.NullMarked;
