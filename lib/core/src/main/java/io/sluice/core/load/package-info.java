/** The loader without Spark: a driver makes a plan, and each task turns its rows into uploaded parts. */
@NullMarked
package io.sluice.core.load;

import org.jspecify.annotations.NullMarked;
