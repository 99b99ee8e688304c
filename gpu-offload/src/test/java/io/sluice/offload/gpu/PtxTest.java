package io.sluice.offload.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PtxTest {
    private static final Path SHIPPED = Path.of("src/main/resources/io/sluice/offload/gpu/kernels.ptx");
    private static final String STALE = "the PTX is stale; run gpu-offload/src/main/cuda/compile";

    @Test
    void theShippedPtxNamesTodaysSource() throws IOException {
        String hash = DriverDouble.run("sh", "-c", "LC_ALL=C; cat src/main/cuda/*.cu src/main/cuda/*.cuh | sha256sum")
                .orElseThrow();
        assertThat(Files.readAllLines(SHIPPED).get(0)).as(STALE).endsWith(hash.substring(0, 64));
    }

    /** The script also fails if a kernel spills registers. Another version of nvcc gives other PTX. */
    @Test
    void nvccGivesTheShippedPtx(@TempDir Path directory) throws IOException {
        Optional<String> nvcc = DriverDouble.run("nvcc", "--version");
        assumeTrue(nvcc.isPresent(), "there is no nvcc");
        String shipped = Files.readString(SHIPPED);
        assumeTrue(
                nvcc.get().lines().anyMatch(line -> line.contains("release") && shipped.contains(line)),
                "the PTX is from another nvcc");
        Path fresh = directory.resolve("kernels.ptx");
        assertThat(DriverDouble.run("src/main/cuda/compile", fresh.toString())).isPresent();
        assertThat(Files.mismatch(fresh, SHIPPED)).as(STALE).isEqualTo(-1);
    }
}
