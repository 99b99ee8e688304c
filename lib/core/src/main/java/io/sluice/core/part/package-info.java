/**
 * Writes MergeTree parts: Wide layout, adaptive marks, level 0. ATTACH trusts a part, so each class states the format
 * of the files that it writes and checks what the engine will not.
 */
@NullMarked
package io.sluice.core.part;

import org.jspecify.annotations.NullMarked;
