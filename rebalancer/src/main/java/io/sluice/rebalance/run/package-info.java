/** Carries a plan out, and settles a run that was cut off. What a move has reached is known only from its nodes' ledgers. */
@NullMarked
package io.sluice.rebalance.run;

import org.jspecify.annotations.NullMarked;
