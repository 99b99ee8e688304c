/**
 * The protocol between a loader and DataReceive. Tasks upload parts, which stay invisible; one record on the first
 * node then decides the load, and anyone can roll that decision forward. docs/datareceive.md has the details.
 */
@NullMarked
package io.sluice.core.commit;

import org.jspecify.annotations.NullMarked;
