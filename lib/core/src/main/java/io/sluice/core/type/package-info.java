/** ClickHouse's data types, as far as Sluice can store them. */
@NullMarked
package io.sluice.core.type;

import org.jspecify.annotations.NullMarked;
