/** HTTP calls to ClickHouse and to Sluice's own services. */
@NullMarked
package io.sluice.core.client;

import org.jspecify.annotations.NullMarked;
