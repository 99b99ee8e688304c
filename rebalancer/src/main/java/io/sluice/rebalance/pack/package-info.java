/** Decides which whole parts go where. It knows only sizes, and does no I/O. */
@NullMarked
package io.sluice.rebalance.pack;

import org.jspecify.annotations.NullMarked;
