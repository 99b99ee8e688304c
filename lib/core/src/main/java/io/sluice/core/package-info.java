/**
 * What every part of Sluice shares. The packages below hold ClickHouse access, column vectors, the part writer and the
 * commit protocol, all free of Spark.
 */
@NullMarked
package io.sluice.core;

import org.jspecify.annotations.NullMarked;
