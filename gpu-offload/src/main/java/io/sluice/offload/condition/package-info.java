/**
 * Turns conditions in ClickHouse's SQL into bitmaps of rows. The sidecar only combines truths; the engine decides each
 * one, over as few values as will do.
 */
@NullMarked
package io.sluice.offload.condition;

import org.jspecify.annotations.NullMarked;
