/**
 * Reads CSV and JSON Lines straight into a table's columns. Spark's own readers guess types, round numbers and turn
 * what they cannot parse into NULL.
 */
@NullMarked
package io.sluice.spark.text;

import org.jspecify.annotations.NullMarked;
