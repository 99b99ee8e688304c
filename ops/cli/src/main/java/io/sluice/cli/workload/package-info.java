/** The reference event table, and the races that the demo and the benchmarks run on it. */
@NullMarked
package io.sluice.cli.workload;

import org.jspecify.annotations.NullMarked;
