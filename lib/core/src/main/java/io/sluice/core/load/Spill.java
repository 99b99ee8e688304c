package io.sluice.core.load;

import io.sluice.core.SluiceException;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.nativeformat.NativeWriter;
import io.sluice.core.vector.Block;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;

/**
 * Rows on local disk, a file for each shard and partition, until there are enough for a part. So a task's parts stay
 * large however many partitions its input is spread over, and its memory does not grow.
 */
final class Spill implements AutoCloseable {
    /** A run of this fraction of the buffer is worth a part of its own. */
    private static final int LARGE_FRACTION = 48;

    record Bucket(int shard, String partitionId) {}

    private record Held(Path file, long rawBytes) {}

    private final Path directory;
    private final long bufferBytes;
    private final Map<Bucket, Held> held = new LinkedHashMap<>();

    Spill(Path directory, long bufferBytes) {
        this.directory = directory;
        this.bufferBytes = bufferBytes;
    }

    boolean isLarge(long rawBytes) {
        return rawBytes >= bufferBytes / LARGE_FRACTION;
    }

    /**
     * Takes a run unless it may go as it is. It may not overtake waiting rows: in a Replacing table the later one wins.
     */
    boolean take(Bucket bucket, boolean mayGo, Block block, int[] order, int from, int to) {
        Held before = held.get(bucket);
        if (before == null && mayGo) {
            return false;
        }
        try {
            Path file = before != null ? before.file() : Files.createTempFile(directory, "sluice", ".spill");
            held.put(
                    bucket,
                    new Held(
                            file,
                            (before == null ? 0 : before.rawBytes()) + block.usedBytes() / block.rows() * (to - from)));
            try (OutputStream out = new LZ4FrameOutputStream(
                    Files.newOutputStream(file, StandardOpenOption.APPEND),
                    LZ4FrameOutputStream.BLOCKSIZE.SIZE_256KB)) {
                NativeWriter.write(block, order, from, to, out);
            }
            return true;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Reads the full buckets, or all, back into the block, and calls {@code filled} each time that it has a part's rows. */
    void drain(boolean all, Block block, Consumer<Bucket> filled) {
        for (Map.Entry<Bucket, Held> bucket : List.copyOf(held.entrySet())) {
            if (all || bucket.getValue().rawBytes() >= bufferBytes / 4) {
                try {
                    read(bucket.getValue().file(), block, () -> filled.accept(bucket.getKey()));
                    Files.delete(bucket.getValue().file());
                } catch (IOException e) {
                    throw failure(e);
                }
                held.remove(bucket.getKey());
            }
        }
    }

    @Override
    public void close() {
        held.values().forEach(bucket -> bucket.file().toFile().delete());
    }

    private void read(Path file, Block block, Runnable filled) throws IOException {
        try (InputStream in = new LZ4FrameInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            NativeReader reader = new NativeReader(in, block);
            block.clear();
            for (boolean more = true; more; ) {
                more = reader.next();
                if (block.rows() > 0 && (!more || block.usedBytes() >= bufferBytes * 2 / 3)) {
                    filled.run();
                    block.clear();
                }
            }
        }
    }

    private SluiceException failure(IOException cause) {
        return new SluiceException("cannot spill rows to " + directory + ": " + cause.getMessage(), cause);
    }
}
