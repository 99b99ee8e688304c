/**
 * Columns of values in primitive arrays, with no object per value. Vectors grow by appending and are reused after
 * clear(). None is thread-safe while it grows.
 */
@NullMarked
package io.sluice.core.vector;

import org.jspecify.annotations.NullMarked;
