/** Checks of a cluster that Sluice did not start. */
@NullMarked
package io.sluice.cli.doctor;

import org.jspecify.annotations.NullMarked;
