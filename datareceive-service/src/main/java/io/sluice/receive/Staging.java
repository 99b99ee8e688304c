package io.sluice.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.Io;
import io.sluice.core.SluiceException;
import io.sluice.core.bytes.Digest;
import io.sluice.core.bytes.FileHasher;
import io.sluice.core.client.HttpException;
import io.sluice.core.durable.DurableFiles;
import io.sluice.core.part.Checksums;
import io.sluice.core.part.PartFiles;
import io.sluice.core.part.PartSink;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.PartStream;
import io.sluice.core.stage.NodeLoad;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** One run's parts in one table: the directories {@code detached/sluice_<run>_<upload>}. */
final class Staging {
    /** What the engine puts before a directory's name while it attaches it. */
    private static final String ATTACHING = "attaching_";

    private static final int SEND_BYTES = 1 << 18;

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

    /** Stages the files of a part that lies elsewhere, and stays there. */
    void link(Path part, String upload) {
        Io.run(() -> FileTrees.link(part, directory(upload)));
    }

    /** Gives a part an identity of its own, as a loaded part has, and returns it. */
    String stamp(String upload) {
        String identity = UUID.randomUUID().toString();
        Io.run(() -> {
            byte[] checksums = Files.readAllBytes(directory(upload).resolve(Checksums.FILE));
            replace(upload, Checksums.FILE, Checksums.with(checksums, PartFiles.IDENTITY, identity.getBytes(UTF_8)));
            replace(upload, PartFiles.IDENTITY, identity.getBytes(UTF_8));
            Files.deleteIfExists(directory(upload).resolve("txn_version.txt")); // of this server's transactions
        });
        return identity;
    }

    void sync(String upload) {
        Io.run(() -> {
            FileTrees.sync(directory(upload));
            DurableFiles.sync(detached);
        });
    }

    /** Passes a part's files on with the digests that its checksums list, so that the receiver also finds what the disk has damaged. */
    void send(String upload, PartSink sink) throws IOException {
        send(directory(upload), "", sink, new byte[SEND_BYTES]);
    }

    private static void send(Path directory, String prefix, PartSink sink, byte[] buffer) throws IOException {
        Map<String, Digest> listed = Checksums.parse(Files.readAllBytes(directory.resolve(Checksums.FILE)));
        for (Path file : FileTrees.list(directory)) {
            String name = file.getFileName().toString();
            if (Files.isDirectory(file)) {
                send(file, name + "/", sink, buffer);
                continue;
            }
            Digest known = listed.get(name);
            FileHasher hasher = new FileHasher();
            sink.beginFile(prefix + name);
            try (InputStream in = Files.newInputStream(file)) {
                for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                    hasher.update(buffer, 0, known == null ? length : 0);
                    sink.write(buffer, 0, length);
                }
            }
            sink.endFile(known == null ? hasher.digest() : known);
        }
    }

    /** The old file may be linked from another part. */
    private Path replace(String upload, String name, byte[] content) throws IOException {
        Path file = directory(upload).resolve(name);
        Files.deleteIfExists(file);
        return Files.write(file, content);
    }

    /** Takes over a part that the engine wrote, durably, and returns its new token. */
    String adopt(Path part) {
        String upload = Names.newToken();
        takeBack(part, upload);
        sync(upload);
        return upload;
    }

    void setMetadataVersion(String upload, long version) {
        Io.run(() -> {
            DurableFiles.sync(replace(
                    upload, PartFiles.METADATA_VERSION, Long.toString(version).getBytes(UTF_8)));
            DurableFiles.sync(directory(upload));
        });
    }

    /** The detached part with this identity, among those whose name has this form. */
    Optional<Path> find(String identity, String namePattern) {
        return FileTrees.list(detached).stream()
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
        FileTrees.delete(directory(upload));
    }

    void deleteAll() {
        FileTrees.list(detached).stream()
                .filter(directory -> directory.getFileName().toString().startsWith(prefix))
                .forEach(FileTrees::delete);
    }

    Path directory(String upload) {
        return detached.resolve(name(upload));
    }
}
