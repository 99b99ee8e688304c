package io.sluice.sandbox;

import com.sun.jna.NativeLibrary;
import java.util.Arrays;

/**
 * Leaves the terminal's session, so that Ctrl-C there does not reach it, and then runs another main class. The
 * arguments are the id of the process to end with (0 for none), the class, and its arguments.
 */
public final class DaemonMain {
    private DaemonMain() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        NativeLibrary.getProcess().getFunction("setsid").invokeInt(new Object[0]);
        long owner = Long.parseLong(args[0]);
        if (owner != 0) {
            var _ = ProcessHandle.of(owner)
                    .orElseThrow()
                    .onExit()
                    .thenRun(() -> Runtime.getRuntime().halt(1));
        }
        Class.forName(args[1]).getMethod("main", String[].class).invoke(null, (Object)
                Arrays.copyOfRange(args, 2, args.length));
    }
}
