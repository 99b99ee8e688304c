package io.sluice.offload.gpu;

import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemHostAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemsetD8Async;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamDestroy;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;

/** A CUDA stream and its buffers. Two take turns, so that one copies while the other computes or is being filled. */
final class Lane implements AutoCloseable {
    private final CUstream stream = new CUstream();
    private final Pointer pinned = new Pointer();
    private final DeviceMemory piece = new DeviceMemory();
    private final DeviceMemory scratch = new DeviceMemory();
    private final DeviceMemory taken = new DeviceMemory();
    private final long scratchLimit;
    private long pinnedBytes;

    Lane(long scratchLimit) {
        this.scratchLimit = scratchLimit;
        cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING);
    }

    /** Waits for the lane's work, and then lends its pinned buffer. */
    ByteBuffer stage(long bytes) {
        await();
        if (pinnedBytes < bytes) {
            freePinned();
            cuMemHostAlloc(pinned, bytes, 0);
            pinnedBytes = bytes;
        }
        return pinned.getByteBuffer(0, bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Device memory for a piece that passes through. Only an idle lane may be asked. */
    DeviceMemory piece(long bytes) {
        return piece.reserve(bytes);
    }

    /** Starts to copy from the pinned buffer. */
    void send(DeviceMemory target, long from, long bytes) {
        cuMemcpyHtoDAsync(target, pinned.withByteOffset(from), bytes, stream);
    }

    void clear(DeviceMemory target, long bytes) {
        cuMemsetD8Async(target, (byte) 0, bytes, stream);
    }

    /** Starts a kernel over the segments of a table, with as many blocks as the scratch space allows. */
    void launch(Device.Kernel kernel, Job job, SegmentTable table, Job.Addresses addresses) {
        int blocks = Math.min(kernel.blocks(), table.segments());
        while (blocks > 1 && table.wordsBefore(blocks) * job.scratchPerWord() > scratchLimit) {
            blocks--;
        }
        scratch.reserve(table.wordsBefore(blocks) * job.scratchPerWord());
        clear(taken.reserve(Integer.BYTES), Integer.BYTES);
        long[] fields = job.fields(table, taken.address(), scratch.address(), addresses);
        cuLaunchKernel(
                kernel.function(), blocks, 1, 1, Device.THREADS, 1, 1, 0, stream, Pointer.to(Pointer.to(fields)), null);
    }

    LongBuffer receive(DeviceMemory source, int values) {
        ByteBuffer buffer = stage(8L * values);
        cuMemcpyDtoHAsync(pinned, source, 8L * values, stream);
        await();
        return buffer.asLongBuffer();
    }

    /** Gives back what an outsize segment took. Only an idle lane may be asked. */
    void shrink(long pieceLimit) {
        piece.limit(pieceLimit);
        scratch.limit(scratchLimit);
    }

    void await() {
        cuStreamSynchronize(stream);
    }

    @Override
    public void close() {
        await();
        List.of(piece, scratch, taken).forEach(DeviceMemory::close);
        freePinned();
        cuStreamDestroy(stream);
    }

    private void freePinned() {
        if (pinnedBytes > 0) {
            pinnedBytes = 0;
            cuMemFreeHost(pinned);
        }
    }
}
