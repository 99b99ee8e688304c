/** Reads a cluster, refuses what cannot be moved rightly, and writes the rest down as a plan. It changes nothing. */
@NullMarked
package io.sluice.rebalance.plan;

import org.jspecify.annotations.NullMarked;
