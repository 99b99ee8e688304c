/**
 * Copies Spark's rows and column batches into a task's vectors. Like the rest of this module it touches no Scala
 * collection, so one jar runs on Scala 2.12 and 2.13.
 */
@NullMarked
package io.sluice.spark.row;

import org.jspecify.annotations.NullMarked;
