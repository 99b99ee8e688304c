package io.sluice.offload.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemGetInfo;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxActiveBlocksPerMultiprocessor;

import io.sluice.core.Io;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import jcuda.CudaException;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** The first CUDA device that the process can see, with the kernels loaded. A failed call throws {@link CudaException}. */
public final class Device implements AutoCloseable {
    /** As in device.cuh. */
    static final int THREADS = 256;

    private static boolean linked;

    private final CUdevice device = new CUdevice();
    private final CUcontext context = new CUcontext();
    private final CUmodule module = new CUmodule();
    private final Map<String, Kernel> kernels = new HashMap<>();

    /** @param blocks how many the device runs at once */
    record Kernel(CUfunction function, int blocks) {}

    Device() {
        link();
        cuInit(0);
        cuDeviceGet(device, 0);
        cuDevicePrimaryCtxRetain(context, device);
        try {
            enter();
            cuModuleLoadData(module, Io.call(Device::ptx));
        } catch (CudaException e) {
            cuDevicePrimaryCtxRelease(device);
            throw e;
        }
    }

    public String name() {
        byte[] name = new byte[256];
        cuDeviceGetName(name, name.length, device);
        return new String(name, UTF_8).split("\0", 2)[0];
    }

    /** The memory's peak, from its clock and the width of its bus. */
    public double bytesPerSecond() {
        return 2e3
                * attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)
                * attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)
                / 8;
    }

    /** Each thread must call this before it uses the device. */
    void enter() {
        cuCtxSetCurrent(context);
    }

    long freeBytes() {
        long[] free = new long[1];
        cuMemGetInfo(free, new long[1]);
        return free[0];
    }

    Kernel kernel(String name) {
        return kernels.computeIfAbsent(name, _ -> {
            CUfunction function = new CUfunction();
            cuModuleGetFunction(function, module, name);
            int[] blocks = new int[1];
            cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, THREADS, 0);
            return new Kernel(
                    function, blocks[0] * attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
        });
    }

    /** Ending the context also frees whatever a failure has left in it. */
    @Override
    public void close() {
        cuDevicePrimaryCtxRelease(device);
    }

    private int attribute(int attribute) {
        int[] value = new int[1];
        cuDeviceGetAttribute(value, attribute, device);
        return value[0];
    }

    private static byte[] ptx() throws IOException {
        try (InputStream in = requireNonNull(Device.class.getResourceAsStream("kernels.ptx"))) {
            byte[] text = in.readAllBytes();
            return Arrays.copyOf(text, text.length + 1);
        }
    }

    /**
     * JCuda unpacks its library under a fixed name in the temporary directory, and loads whatever it finds there. So it
     * gets a directory that no other process shares.
     */
    private static synchronized void link() {
        if (linked) {
            return;
        }
        Path own = Io.call(() -> Files.createTempDirectory("sluice-cuda"));
        String shared = System.setProperty("java.io.tmpdir", own.toString());
        try {
            JCudaDriver.setExceptionsEnabled(true);
            linked = true;
        } catch (LinkageError e) {
            throw new CudaException("found no NVIDIA driver (libcuda.so.1) for Linux on x86-64", e);
        } finally {
            System.setProperty("java.io.tmpdir", shared);
            Arrays.stream(requireNonNull(own.toFile().listFiles())).forEach(File::delete);
            own.toFile().delete();
        }
    }
}
