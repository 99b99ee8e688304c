/** What a node says about a table. */
@NullMarked
package io.sluice.core.table;

import org.jspecify.annotations.NullMarked;
