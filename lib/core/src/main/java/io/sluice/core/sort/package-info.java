/** Orders rows by key columns, without moving them: the result is a permutation. */
@NullMarked
package io.sluice.core.sort;

import org.jspecify.annotations.NullMarked;
