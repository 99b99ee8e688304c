/** The driver's side of a load: the commit protocol across nodes, and the journal of a table's loads. */
@NullMarked
package io.sluice.core.commit;

import org.jspecify.annotations.NullMarked;
