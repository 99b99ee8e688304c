/**
 * Real ClickHouse nodes on this machine, for the demo, the benchmarks and the tests. Depends on no other module, so
 * that every module's tests can use it.
 */
@NullMarked
package io.sluice.sandbox;

import org.jspecify.annotations.NullMarked;
