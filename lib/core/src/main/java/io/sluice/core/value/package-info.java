/**
 * Turns a source's values into a column's. A value either arrives as an INSERT would store it or is an error; none is
 * wrapped, clamped or made NULL.
 */
@NullMarked
package io.sluice.core.value;

import org.jspecify.annotations.NullMarked;
