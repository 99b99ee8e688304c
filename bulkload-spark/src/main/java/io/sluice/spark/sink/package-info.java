/** The DataSource V2 sink {@code sluice}. */
@NullMarked
package io.sluice.spark.sink;

import org.jspecify.annotations.NullMarked;
