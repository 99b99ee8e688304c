package io.sluice.offload.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.Library;
import com.sun.jna.Native;
import io.sluice.core.Io;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The tests' libcuda.so.1, built from src/test/driver. With -Dsluice.gpu=real they use the machine's driver instead. */
public interface DriverDouble extends Library {
    boolean REAL = "real".equals(System.getProperty("sluice.gpu"));

    void doubleFail(String call, long skip, int code);

    boolean doubleFaultIsPending();

    void doubleMiscount(boolean on);

    long doubleLeaks();

    long doublePeakBytes();

    long doubleOverlaps();

    void doubleReset();

    /** Skips the test if there can be no device. It must come before anything in this process uses JCuda. */
    static void needDevice() {
        if (!REAL) {
            get();
        }
    }

    static boolean hasDevice() {
        return REAL || Holder.LOADED != null;
    }

    static DriverDouble get() {
        assumeTrue(!REAL, "only the test double can inject faults");
        assumeTrue(Holder.LOADED != null, "there is no C++ compiler (c++) to build the test double of the GPU driver");
        return Holder.LOADED;
    }

    /** Empty if the program is not installed. */
    static Optional<String> run(String... command) {
        Process process;
        try {
            process = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException absent) {
            return Optional.empty();
        }
        String output = Io.call(() -> new String(process.getInputStream().readAllBytes(), UTF_8));
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
        return Optional.of(output);
    }

    final class Holder {
        private static final DriverDouble LOADED = Io.call(Holder::load);

        private Holder() {}

        /** JCuda asks for the driver by its soname, which a library that is already loaded satisfies. */
        private static DriverDouble load() throws IOException {
            String library = Files.createTempDirectory(Path.of("target"), "driver")
                    .resolve("libcuda.so.1")
                    .toAbsolutePath()
                    .toString();
            // A fortified longjmp refuses to change stacks.
            return run(
                            "c++",
                            "-std=c++17",
                            "-O1",
                            "-U_FORTIFY_SOURCE",
                            "-fcf-protection=none",
                            "-fno-strict-aliasing",
                            "-shared",
                            "-fPIC",
                            "-Wl,-soname,libcuda.so.1,-Bsymbolic",
                            "-Isrc/main/cuda",
                            "src/test/driver/libcuda.cpp",
                            "-o",
                            library)
                    .map(built -> Native.load(library, DriverDouble.class))
                    .orElse(null);
        }
    }
}
