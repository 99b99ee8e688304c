package io.sluice.receive;

import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.commit.Names;
import io.sluice.core.commit.PartStream;
import io.sluice.core.durable.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** One load's uploads: the directories {@code detached/sluice_<run>_<upload>} of its table. */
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
    void checkWritable() throws IOException {
        if (!detached.isAbsolute() || !Files.isDirectory(detached) || !Files.isWritable(detached)) {
            throw new SluiceException(
                    "cannot write to " + detached + "; DataReceive must see the node's files at the node's own paths");
        }
        Path probe = Files.createDirectory(directory(Names.newToken()));
        try {
            if (!Files.getOwner(probe).equals(Files.getOwner(detached))) {
                throw new SluiceException(
                        "DataReceive must run as " + Files.getOwner(detached) + ", who owns " + detached);
            }
        } finally {
            Files.delete(probe);
        }
    }

    String name(String upload) {
        return prefix + Names.token(upload);
    }

    boolean has(String upload) {
        return Files.isDirectory(directory(upload));
    }

    /** Stores a part durably and returns its size. A failure leaves nothing. */
    long receive(String upload, InputStream body) throws IOException {
        Path directory = directory(upload);
        try {
            Files.createDirectory(directory);
        } catch (FileAlreadyExistsException e) {
            throw new HttpException(HttpException.CONFLICT, "the upload " + upload + " exists", e);
        }
        boolean stored = false;
        try (DirectorySink sink = new DirectorySink(directory)) {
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

    /** Undoes the first of the engine's two renames, which a crash can leave behind. */
    void recover(String upload) throws IOException {
        Path halfway = detached.resolve(ATTACHING + name(upload));
        if (Files.exists(halfway)) {
            Files.move(halfway, directory(upload), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** The engine does not sync an attach, and a part that a power cut moved back would never be attached again. */
    void syncRenames() throws IOException {
        DurableFiles.sync(table);
        DurableFiles.sync(detached);
    }

    void delete(String upload) throws IOException {
        deleteDirectory(directory(upload));
    }

    void deleteAll() throws IOException {
        for (Path directory : list(detached)) {
            if (directory.getFileName().toString().startsWith(prefix)) {
                deleteDirectory(directory);
            }
        }
    }

    /** A directory's entries; none if it is gone. */
    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    private Path directory(String upload) {
        return detached.resolve(name(upload));
    }

    private static void deleteDirectory(Path directory) throws IOException {
        for (Path file : list(directory)) {
            Files.deleteIfExists(file);
        }
        try {
            Files.deleteIfExists(directory);
        } catch (DirectoryNotEmptyException stillUploading) {
            // That upload will be refused as late, and then deletes its own files.
        }
    }
}
