package io.sluice.core;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Runs file work where no checked exception can pass. */
public final class Io {
    public interface Work<T> {
        T get() throws IOException;
    }

    public interface Step {
        void run() throws IOException;
    }

    private Io() {}

    public static <T> T call(Work<T> work) {
        try {
            return work.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void run(Step step) {
        var unused = call(() -> {
            step.run();
            return true;
        });
    }
}
