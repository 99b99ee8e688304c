/** What a driver and the nodes of a load say to each other. docs/datareceive.md describes the protocol. */
@NullMarked
package io.sluice.core.protocol;

import org.jspecify.annotations.NullMarked;
