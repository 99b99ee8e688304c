/** Runs a load's tasks on Spark, for the job and the sinks alike. */
@NullMarked
package io.sluice.spark.run;

import org.jspecify.annotations.NullMarked;
