/** What happens on a node between upload and commit: scratch tables, views, and the move into the table. DataReceive runs this beside the node; on the insert route the loader runs it from afar. */
@NullMarked
package io.sluice.core.stage;

import org.jspecify.annotations.NullMarked;
