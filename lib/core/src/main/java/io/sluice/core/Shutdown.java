package io.sluice.core;

import java.util.function.Supplier;

/** What to do if the process is told to end. */
public final class Shutdown {
    private Shutdown() {}

    /** Runs the work. If the process ends meanwhile, the handler runs beside it, and is waited for. */
    public static <T> T guard(Runnable handler, Supplier<T> work) {
        Thread hook = new Thread(handler);
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            return work.get();
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException ending) {
                // the handler is running
            }
        }
    }
}
