/** What the Doris commands do beyond one call. */
@NullMarked
package io.sluice.cli.doris;

import org.jspecify.annotations.NullMarked;
