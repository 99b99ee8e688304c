/** A stand-in for a Doris cluster, written from Doris's source, for the benchmark and the tests. It is no database. */
@NullMarked
package io.sluice.cli.standin;

import org.jspecify.annotations.NullMarked;
