package io.sluice.sandbox;

import java.util.List;
import java.util.Map;

/**
 * A Java program on this JVM's class path that serves on some loopback ports.
 *
 * @param environment where secrets go, since arguments show in process lists
 */
public record Program(
        String mainClass,
        List<String> jvmOptions,
        List<String> arguments,
        Map<String, String> environment,
        List<Integer> ports) {}
