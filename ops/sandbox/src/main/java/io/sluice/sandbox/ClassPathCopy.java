package io.sluice.sandbox;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;

/** Gives a lasting sandbox its own copy of this JVM's jars, since a rebuild would rewrite them under its processes. */
final class ClassPathCopy {
    private ClassPathCopy() {}

    /** @param refresh whether no process uses the copy, so that it can be replaced */
    static String in(Path directory, boolean refresh) {
        try {
            if (refresh && Files.exists(directory)) {
                Directories.delete(directory);
            }
            Files.createDirectories(directory);
            StringJoiner classPath = new StringJoiner(File.pathSeparator);
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                Path source = Path.of(entry).toAbsolutePath();
                Path copy = Files.isRegularFile(source) ? directory.resolve(source.getFileName()) : source;
                if (Files.exists(source) && !Files.exists(copy)) {
                    Files.copy(source, copy);
                }
                classPath.add(copy.toString());
            }
            return classPath.toString();
        } catch (IOException e) {
            throw new SandboxException("cannot write to " + directory, e);
        }
    }
}
