/** What an existing node needs for Sluice. */
@NullMarked
package io.sluice.cli.setup;

import org.jspecify.annotations.NullMarked;
