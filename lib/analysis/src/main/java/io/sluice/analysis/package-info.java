/**
 * The analyses themselves: their arguments, the scans over primitive arrays, and results that add up across segments
 * and shards. Depends on nothing, so that any database's process can host it.
 */
@NullMarked
package io.sluice.analysis;

import org.jspecify.annotations.NullMarked;
