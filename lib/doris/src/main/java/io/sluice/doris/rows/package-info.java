/** A task's rows, and their encodings. */
@NullMarked
package io.sluice.doris.rows;

import org.jspecify.annotations.NullMarked;
