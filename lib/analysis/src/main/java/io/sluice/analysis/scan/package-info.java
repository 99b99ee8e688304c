/**
 * The scans. Each takes the events of some users, whole, with a bitmap for every condition, and adds to totals of its
 * own; an instance serves one thread. Times are ticks: seconds, or the fractions that a DateTime64 counts.
 */
@NullMarked
package io.sluice.analysis.scan;

import org.jspecify.annotations.NullMarked;
