package io.sluice.offload.gpu;

import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;

import jcuda.driver.CUdeviceptr;

/** An allocation on the device, which is empty at first and can be exchanged for a larger one. */
final class DeviceMemory extends CUdeviceptr implements AutoCloseable {
    private long bytes;

    /** Growing loses the content. */
    DeviceMemory reserve(long wanted) {
        if (bytes < wanted) {
            close();
            cuMemAlloc(this, wanted);
            bytes = wanted;
        }
        return this;
    }

    /** Frees it if it is larger. */
    void limit(long most) {
        if (bytes > most) {
            close();
        }
    }

    long address() {
        return getNativePointer();
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        if (bytes > 0) {
            bytes = 0;
            cuMemFree(this);
        }
    }
}
