package io.sluice.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Where sandboxes and their engine live, after the XDG convention. */
public final class Directories {
    private Directories() {}

    public static Path defaultSandbox() {
        return base("XDG_DATA_HOME", ".local/share").resolve("sandbox");
    }

    public static Path cache() {
        return base("XDG_CACHE_HOME", ".cache");
    }

    static void delete(Path directory) throws IOException {
        try (Stream<Path> tree = Files.walk(directory)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    private static Path base(String variable, String underHome) {
        String set = System.getenv(variable);
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return (set == null || set.isEmpty() ? Path.of(home, underHome) : Path.of(set)).resolve("sluice");
    }
}
