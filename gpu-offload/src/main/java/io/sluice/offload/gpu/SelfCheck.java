package io.sluice.offload.gpu;

import io.sluice.offload.engine.CpuEngine;
import io.sluice.offload.engine.Plan;
import io.sluice.offload.engine.RandomQueries;
import io.sluice.offload.store.Segment;
import java.util.List;
import jcuda.CudaException;

/** Compares a device with the CPU on small seeded queries, which between them use every kernel. */
final class SelfCheck {
    private static final int QUERIES = 16;

    private SelfCheck() {}

    static void run(GpuEngine gpu, CpuEngine cpu) {
        RandomQueries random = new RandomQueries(1);
        List<Segment> segments = List.of(random.segment(9000), random.segment(100));
        for (int i = 0; i < QUERIES; i++) {
            Plan plan = random.plan(i);
            String expected = cpu.run(plan, segments).totals().toString();
            Job job = Job.of(plan).orElseThrow();
            if (!gpu.run(job, segments).toString().equals(expected)) {
                throw new CudaException("the kernel " + job.kernel() + " disagrees with the CPU on "
                        + gpu.device().name());
            }
        }
        gpu.release(segments);
    }
}
