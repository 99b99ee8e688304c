package io.sluice.cli.local;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sluice.sandbox.Directories;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The JVM's archive of the classes that a job loads, which halves Spark's start-up. The first job that succeeds lists
 * them, and they are archived after it. The JVM ignores an archive that does not match it.
 */
final class ClassArchive {
    private static final Duration MAX_AGE = Duration.ofDays(7);

    private final Path archive;
    private final Path classList;
    private final String classPath;

    /** There is one archive for each class path and main class; a new build replaces it. */
    ClassArchive(List<Path> jars, String mainClass) {
        this.classPath = join(jars);
        List<Object> build = List.of(
                Runtime.version().toString(),
                jars.stream().map(jar -> jar.toFile().lastModified()).toList());
        this.archive = Directories.cache()
                .resolve("classes")
                .resolve("%08x-%08x.jsa".formatted((classPath + mainClass).hashCode(), build.hashCode()));
        this.classList = Path.of(System.getProperty("java.io.tmpdir"), "sluice-" + UUID.randomUUID() + ".classes");
    }

    static String join(List<Path> jars) {
        return jars.stream().map(Path::toString).collect(joining(File.pathSeparator));
    }

    String option() {
        return Files.exists(archive) ? "-XX:SharedArchiveFile=" + archive : "-XX:DumpLoadedClassList=" + classList;
    }

    /** A failure here must not look like a failure of the job, which someone might then run again. */
    void afterJob(boolean succeeded) throws InterruptedException {
        try {
            if (succeeded && Files.exists(classList)) {
                System.err.println("Caching Spark's classes, so that later loads start sooner");
                dump(Files.createDirectories(requireNonNull(archive.getParent())));
            }
            Files.deleteIfExists(classList);
        } catch (IOException e) {
            System.err.println("The classes were not cached: " + e);
        }
    }

    private void dump(Path directory) throws IOException, InterruptedException {
        String family = archive.getFileName().toString().substring(0, 8);
        long tooOld = Instant.now().minus(MAX_AGE).toEpochMilli();
        try (Stream<Path> others = Files.list(directory)) {
            for (Path other : others.toList()) {
                if (other.getFileName().toString().startsWith(family)
                        || other.toFile().lastModified() < tooOld) {
                    Files.deleteIfExists(other);
                }
            }
        }
        Path draft = directory.resolve(classList.getFileName());
        Process dump = new ProcessBuilder(
                        LocalSpark.JAVA,
                        "-Xshare:dump",
                        "-XX:+UseParallelGC",
                        "-XX:SharedClassListFile=" + classList,
                        "-XX:SharedArchiveFile=" + draft,
                        "-cp",
                        classPath)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        if (dump.waitFor() == 0) {
            Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
        }
        Files.deleteIfExists(draft);
    }
}
