/** Finds a table's nodes, and Sluice's services beside them, from one URL. */
@NullMarked
package io.sluice.core.topology;

import org.jspecify.annotations.NullMarked;
