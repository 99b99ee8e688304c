/** The spark-submit job that loads files, which {@code sluice load} also runs. */
@NullMarked
package io.sluice.spark.job;

import org.jspecify.annotations.NullMarked;
