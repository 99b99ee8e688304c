/**
 * ClickHouse's Native format as spoken over HTTP: per block a column count and a row count, then each column's name,
 * type and values.
 */
@NullMarked
package io.sluice.core.nativeformat;

import org.jspecify.annotations.NullMarked;
