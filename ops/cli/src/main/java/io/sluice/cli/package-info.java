/** The sluice command. Each class is one subcommand, which parses, calls a library and prints. */
@NullMarked
package io.sluice.cli;

import org.jspecify.annotations.NullMarked;
