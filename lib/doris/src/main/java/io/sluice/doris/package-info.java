/** Doris's addresses, and its SQL port. */
@NullMarked
package io.sluice.doris;

import org.jspecify.annotations.NullMarked;
