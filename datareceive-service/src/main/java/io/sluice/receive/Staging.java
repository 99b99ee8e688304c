package io.sluice.receive;

import io.sluice.core.Io;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.durable.DurableFiles;
import io.sluice.core.part.PartFiles;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.PartStream;
import io.sluice.core.stage.NodeLoad;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One run's parts in one table: the directories {@code detached/sluice_<run>_<upload>}. */
final class Staging {
    /** What the engine puts before a directory's name while it attaches it. */
    private static final String ATTACHING = "attaching_";

    private final Path table;
    private final Path detached;
    private final String prefix;

    Staging(Path tableDirectory, String run) {
        this.table = tableDirectory;
        this.detached = tableDirectory.resolve("detached");
        this.prefix = "sluice_" + Names.token(run) + "_";
    }

    /** The engine must be able to rename and later delete what is staged, so both must be the same system user. */
    void checkWritable() {
        if (!detached.isAbsolute() || !Files.isDirectory(detached) || !Files.isWritable(detached)) {
            throw new SluiceException(
                    "cannot write to " + detached + "; DataReceive must see the node's files at the node's own paths");
        }
        Io.run(() -> {
            Path probe = Files.createDirectory(directory(Names.newToken()));
            try {
                if (!Files.getOwner(probe).equals(Files.getOwner(detached))) {
                    throw new SluiceException(
                            "DataReceive must run as " + Files.getOwner(detached) + ", who owns " + detached);
                }
            } finally {
                Files.delete(probe);
            }
        });
    }

    String name(String upload) {
        return prefix + Names.token(upload);
    }

    boolean has(String upload) {
        return Files.isDirectory(directory(upload));
    }

    /** Stores a part durably and returns its size. A failure leaves nothing. */
    long receive(String upload, InputStream body, Limits limits) {
        Path directory = directory(upload);
        if (has(upload)) {
            throw NodeLoad.conflict("the upload " + upload + " exists");
        }
        if (!Files.isDirectory(detached)) {
            throw NodeLoad.conflict("the table was dropped during the load");
        }
        Io.run(() -> Files.createDirectory(directory));
        boolean stored = false;
        try (DirectorySink sink = new DirectorySink(directory, limits)) {
            sink.checkRoom();
            PartStream.read(body, sink);
            sink.sync();
            DurableFiles.sync(detached);
            stored = true;
            return sink.bytes();
        } catch (IOException e) {
            throw new HttpException(HttpException.DAMAGED, "the part was not stored: " + e.getMessage(), e);
        } finally {
            if (!stored) {
                delete(upload);
            }
        }
    }

    String identity(String upload) {
        return Io.call(() -> Files.readString(directory(upload).resolve(PartFiles.IDENTITY)));
    }

    /** Gives another table on the same disk the same files. */
    void link(String upload, Staging other) {
        Io.run(() -> {
            Path copy = Files.createDirectory(other.directory(upload));
            for (Path file : list(directory(upload))) {
                Files.createLink(copy.resolve(file.getFileName()), file);
            }
        });
    }

    /** Takes over a part that the engine wrote, durably, and returns its new token. */
    String adopt(Path part) {
        String upload = Names.newToken();
        takeBack(part, upload);
        Io.run(() -> {
            for (Path path : tree(directory(upload))) {
                DurableFiles.sync(path);
            }
            DurableFiles.sync(detached);
        });
        return upload;
    }

    void setMetadataVersion(String upload, long version) {
        Path file = directory(upload).resolve("metadata_version.txt");
        Io.run(() -> {
            Files.deleteIfExists(file); // it may be linked from another part
            DurableFiles.sync(Files.writeString(file, Long.toString(version)));
            DurableFiles.sync(directory(upload));
        });
    }

    /** The detached part with this identity, among those whose name has this form. */
    Optional<Path> find(String identity, String namePattern) {
        return list(detached).stream()
                .filter(part -> part.getFileName().toString().matches(namePattern)
                        && Files.exists(part.resolve(PartFiles.IDENTITY)))
                .filter(part -> Io.call(() -> Files.readString(part.resolve(PartFiles.IDENTITY)))
                        .equals(identity))
                .findFirst();
    }

    void takeBack(Path part, String upload) {
        Io.run(() -> Files.move(part, directory(upload), StandardCopyOption.ATOMIC_MOVE));
    }

    /** Undoes the first of the engine's two renames, which a crash can leave behind. */
    void recover(String upload) {
        Path halfway = detached.resolve(ATTACHING + name(upload));
        if (Files.exists(halfway)) {
            takeBack(halfway, upload);
        }
    }

    /** The engine does not sync an attach, and a part that a power cut moved back would never be attached again. */
    void syncRenames() {
        Io.run(() -> {
            DurableFiles.sync(table);
            DurableFiles.sync(detached);
        });
    }

    void delete(String upload) {
        deleteTree(directory(upload));
    }

    void deleteAll() {
        list(detached).stream()
                .filter(directory -> directory.getFileName().toString().startsWith(prefix))
                .forEach(Staging::deleteTree);
    }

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

    private Path directory(String upload) {
        return detached.resolve(name(upload));
    }

    /** Each directory after its content. */
    private static List<Path> tree(Path root) {
        Stream<Path> content = Files.isDirectory(root, LinkOption.NOFOLLOW_LINKS)
                ? list(root).stream().flatMap(entry -> tree(entry).stream())
                : Stream.empty();
        return Stream.concat(content, Stream.of(root)).toList();
    }

    private static void deleteTree(Path directory) {
        Io.run(() -> {
            try {
                for (Path path : tree(directory)) {
                    Files.deleteIfExists(path);
                }
            } catch (DirectoryNotEmptyException stillUploading) {
                // That upload will be refused as late, and then deletes its own files.
            }
        });
    }
}
