package io.sluice.receive;

import static java.util.Objects.requireNonNull;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.Digest;
import io.sluice.core.client.HttpException;
import io.sluice.core.durable.DurableFiles;
import io.sluice.core.part.PartSink;
import io.sluice.core.protocol.Names;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * Writes a part's files into a new directory. Large files bypass the page cache on ext4 and XFS. They
 * must reach the disk before the reply anyway; going through the cache would double the CPU that an upload costs the
 * node, and push out what its queries read.
 */
final class DirectorySink implements PartSink, Closeable {
    private static final int MAX_FILES = 100_000;
    private static final int BUFFER_BYTES = 1 << 20;
    private static final int MIN_DIRECT_BYTES = 1 << 16;
    private static final int ALIGNMENT = 4096;
    private static final Set<String> DIRECT_FILE_SYSTEMS = Set.of("ext4", "xfs");
    /** Direct buffers are freed only by a collection, so they are reused. */
    private static final Deque<ByteBuffer> SPARE_BUFFERS = new ConcurrentLinkedDeque<>();

    private final Path directory;
    private final Limits limits;
    private final FileStore store;
    private final List<Path> files = new ArrayList<>();
    private final ByteBuffer buffer;
    private @Nullable FileChannel open;
    private final boolean directAllowed;
    private boolean direct;
    private long bytes;

    DirectorySink(Path directory, Limits limits) throws IOException {
        this.directory = directory;
        this.limits = limits;
        this.store = Files.getFileStore(directory);
        this.directAllowed = DIRECT_FILE_SYSTEMS.contains(store.type()) && ALIGNMENT % store.getBlockSize() == 0;
        ByteBuffer spare = SPARE_BUFFERS.poll();
        this.buffer = spare != null
                ? spare.clear()
                : ByteBuffer.allocateDirect(BUFFER_BYTES + ALIGNMENT)
                        .alignedSlice(ALIGNMENT)
                        .slice(0, BUFFER_BYTES);
    }

    @Override
    public void beginFile(String name) throws IOException {
        if (files.size() >= MAX_FILES) {
            throw new SluiceException("a part has at most " + MAX_FILES + " files");
        }
        Path file = directory.resolve(Names.file(name));
        Path parent = requireNonNull(file.getParent());
        if (!parent.equals(directory) && !Files.isDirectory(parent)) {
            files.add(Files.createDirectory(parent));
        }
        files.add(file);
    }

    @Override
    public void write(byte[] data, int from, int length) throws IOException {
        for (int done = 0; done < length; ) {
            int step = Math.min(length - done, buffer.remaining());
            buffer.put(data, from + done, step);
            done += step;
            if (!buffer.hasRemaining()) {
                checkRoom();
                flush();
            }
        }
        bytes += length;
        if (bytes > limits.maxPartBytes()) {
            throw new SluiceException("a part is over this service's limit of " + limits.maxPartBytes() + " bytes");
        }
    }

    @Override
    public void endFile(Digest digest) throws IOException {
        try (FileChannel file = flush()) {
            if (direct) {
                file.truncate(digest.sizeBytes());
            }
        }
        open = null;
    }

    void checkRoom() throws IOException {
        if (store.getUsableSpace() < limits.minFreeBytes()) {
            throw new HttpException(
                    HttpException.BUSY, "the node's disk has less than " + (limits.minFreeBytes() >> 20) + " MiB free");
        }
    }

    /** Syncs at the end, so that the file system can commit the files together. */
    void sync() throws IOException {
        FileTrees.sync(files);
        DurableFiles.sync(directory);
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() throws IOException {
        SPARE_BUFFERS.push(buffer);
        if (open != null) {
            open.close();
        }
    }

    /** A direct write is of whole pages, so a file's last one is padded, and cut off again. */
    private FileChannel flush() throws IOException {
        FileChannel file = open != null ? open : create(files.getLast());
        open = file;
        if (direct) {
            buffer.put(new byte[-buffer.position() & (ALIGNMENT - 1)]);
        }
        buffer.flip();
        while (buffer.hasRemaining()) {
            file.write(buffer);
        }
        buffer.clear();
        return file;
    }

    /** The JDK's only way to ask for O_DIRECT. It is exported, but naming it draws a warning that nothing can suppress. */
    private static OpenOption directOption() throws IOException {
        try {
            return (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
        } catch (ReflectiveOperationException e) {
            throw new IOException("this JVM cannot write past the page cache", e);
        }
    }

    private FileChannel create(Path file) throws IOException {
        direct = directAllowed && buffer.position() >= MIN_DIRECT_BYTES;
        return direct
                ? FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE, directOption())
                : FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }
}
