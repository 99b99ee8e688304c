/** What a Doris table's definition means for a load. */
@NullMarked
package io.sluice.doris.table;

import org.jspecify.annotations.NullMarked;
