package io.sluice.sandbox;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.StringArray;

/** One node's process: clickhouse-local, called through JNA. The arguments are the library's path and then its own. */
public final class EngineMain {
    private static final long STACK_BYTES = 16 << 20;

    private EngineMain() {}

    public static void main(String[] args) {
        new Thread(null, () -> serve(args), "clickhouse", STACK_BYTES).start();
    }

    private static void serve(String[] args) {
        NativeLibrary chdb = NativeLibrary.getInstance(args[0]);
        // The JVM handles SIGSEGV itself in normal operation.
        chdb.getFunction("chdb_set_signal_handlers_enabled").invokeVoid(new Object[] {0});
        args[0] = "clickhouse";
        Pointer result = chdb.getFunction("chdb_query_cmdline")
                .invokePointer(new Object[] {args.length, new StringArray(args, "UTF-8")});
        System.err.println("the engine ended: "
                + chdb.getFunction("chdb_result_error").invokeString(new Object[] {result}, false));
        Runtime.getRuntime().halt(1);
    }
}
