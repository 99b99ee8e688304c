/** Has a node compute expressions over a block, so that Sluice holds no copy of any ClickHouse function. */
@NullMarked
package io.sluice.core.eval;

import org.jspecify.annotations.NullMarked;
