/** Java functions for Doris, which finds their methods by name, and only on the class itself. */
@NullMarked
package io.sluice.bridge.doris;

import org.jspecify.annotations.NullMarked;
