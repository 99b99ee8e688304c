package io.sluice.receive;

import static java.util.Objects.requireNonNull;

import io.sluice.core.Io;
import io.sluice.core.Parallel;
import io.sluice.core.durable.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Work on a directory with all that is in it. */
final class FileTrees {
    private static final int SYNCS_AT_ONCE = 8;

    private FileTrees() {}

    /** A directory's entries; none if it is gone. */
    static List<Path> list(Path directory) {
        return Io.call(() -> {
            try (Stream<Path> entries = Files.list(directory)) {
                return entries.sorted().toList();
            } catch (NoSuchFileException e) {
                return List.of();
            }
        });
    }

    /** Each directory after its content. */
    static List<Path> walk(Path root) {
        Stream<Path> content = Files.isDirectory(root, LinkOption.NOFOLLOW_LINKS)
                ? list(root).stream().flatMap(entry -> walk(entry).stream())
                : Stream.empty();
        return Stream.concat(content, Stream.of(root)).toList();
    }

    /** Makes a second tree of the same files; on another file system, of copies. */
    static void link(Path from, Path to) throws IOException {
        Files.createDirectory(to);
        boolean linked = Files.getAttribute(from, "unix:dev").equals(Files.getAttribute(to, "unix:dev"));
        for (Path entry : list(from)) {
            Path twin = to.resolve(entry.getFileName());
            if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                link(entry, twin);
            } else if (linked) {
                Files.createLink(twin, entry);
            } else {
                Files.copy(entry, twin);
            }
        }
    }

    static long bytes(Path root) {
        return walk(root).stream()
                .filter(Files::isRegularFile)
                .mapToLong(file -> Io.call(() -> Files.size(file)))
                .sum();
    }

    static void sync(Path root) throws IOException {
        sync(walk(root));
    }

    /** Side by side, so that the files share the disk's flushes. */
    static void sync(List<Path> paths) throws IOException {
        try {
            Parallel.forEach(paths, SYNCS_AT_ONCE, path -> Io.run(() -> DurableFiles.sync(path)));
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    static void delete(Path root) {
        Io.run(() -> {
            try {
                for (Path path : walk(root)) {
                    Files.deleteIfExists(path);
                }
            } catch (DirectoryNotEmptyException stillUploading) {
                // That upload will be refused as late, and then deletes its own files.
            }
        });
    }
}
