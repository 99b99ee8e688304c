/** Runs a compiled query over segments, on the CPU or on a GPU. */
@NullMarked
package io.sluice.offload.engine;

import org.jspecify.annotations.NullMarked;
