package io.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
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

    /** A resource of a class, as UTF-8. */
    public static String text(Class<?> owner, String resource) {
        return call(() -> {
            try (InputStream in = requireNonNull(owner.getResourceAsStream(resource), resource)) {
                return new String(in.readAllBytes(), UTF_8);
            }
        });
    }

    public static void run(Step step) {
        var unused = call(() -> {
            step.run();
            return true;
        });
    }
}
