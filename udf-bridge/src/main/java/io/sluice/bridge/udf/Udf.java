package io.sluice.bridge.udf;

import java.util.List;
import java.util.stream.Stream;

/** The functions, with their types. Each takes the events first and a map of options last. */
enum Udf {
    FUNNEL("sluiceFunnel", "UInt8", "Array(Tuple(DateTime64(9), Array(Nullable(UInt8))))", "String"),
    FUNNEL_SECONDS(
            "sluiceFunnelSeconds",
            "Array(Nullable(Float64))",
            "Array(Tuple(DateTime64(9), Array(Nullable(UInt8))))",
            "String"),
    PATHS("sluicePaths", "Array(Array(String))", "Array(Tuple(DateTime64(9), String))");

    /** Of the times above. */
    static final int SCALE = 9;

    final String function;
    final String result;

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    final List<String> parameters;

    Udf(String function, String result, String... parameters) {
        this.function = function;
        this.result = result;
        this.parameters = Stream.concat(Stream.of(parameters), Stream.of("Map(String, String)"))
                .toList();
    }
}
