package io.sluice.core.protocol;

import java.util.List;

/**
 * What a service says of itself to {@code sluice doctor}.
 *
 * @param engine where a sidecar runs analyses; empty for DataReceive
 * @param faults each with what to do about it
 */
public record Inspection(String version, String node, String engine, List<String> faults) {
    public static final String PATH = "v1/inspection";
}
