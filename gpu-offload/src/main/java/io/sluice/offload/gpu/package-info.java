/** The CUDA engine: JCuda's driver API around the kernels in {@code src/main/cuda}. */
@NullMarked
package io.sluice.offload.gpu;

import org.jspecify.annotations.NullMarked;
