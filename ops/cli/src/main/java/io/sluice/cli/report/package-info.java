/** Pages with charts, each one file that needs no network. */
@NullMarked
package io.sluice.cli.report;

import org.jspecify.annotations.NullMarked;
