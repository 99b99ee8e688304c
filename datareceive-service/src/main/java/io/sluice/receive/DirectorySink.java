package io.sluice.receive;

import static java.util.Objects.requireNonNull;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.Digest;
import io.sluice.core.commit.Names;
import io.sluice.core.durable.DurableFiles;
import io.sluice.core.part.PartSink;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a part's files into a new directory. */
final class DirectorySink implements PartSink, Closeable {
    private static final int MAX_FILES = 100_000;

    private final Path directory;
    private final List<Path> files = new ArrayList<>();
    private @Nullable FileChannel open;
    private long bytes;

    DirectorySink(Path directory) {
        this.directory = directory;
    }

    @Override
    public void beginFile(String name) throws IOException {
        if (files.size() == MAX_FILES) {
            throw new SluiceException("a part has at most " + MAX_FILES + " files");
        }
        Path file = directory.resolve(Names.file(name));
        open = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        files.add(file);
    }

    @Override
    public void write(byte[] data, int from, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(data, from, length);
        while (buffer.hasRemaining()) {
            bytes += requireNonNull(open).write(buffer);
        }
    }

    @Override
    public void endFile(Digest digest) throws IOException {
        close();
    }

    /** Syncs at the end, so that the file system can commit the files together. */
    void sync() throws IOException {
        for (Path file : files) {
            DurableFiles.sync(file);
        }
        DurableFiles.sync(directory);
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() throws IOException {
        if (open != null) {
            open.close();
        }
    }
}
