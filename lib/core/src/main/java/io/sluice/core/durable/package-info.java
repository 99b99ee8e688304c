/** Files that survive a crash. */
@NullMarked
package io.sluice.core.durable;

import org.jspecify.annotations.NullMarked;
