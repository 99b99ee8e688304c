/** Little-endian bytes in arrays and streams, and the hash that ClickHouse checks them with. */
@NullMarked
package io.sluice.core.bytes;

import org.jspecify.annotations.NullMarked;
