package io.sluice.core.protocol;

import org.jspecify.annotations.Nullable;

/**
 * What one node knows of a load.
 *
 * @param finished whether it has carried out the decision
 */
public record LoadStatus(@Nullable Decision decision, boolean finished) {}
