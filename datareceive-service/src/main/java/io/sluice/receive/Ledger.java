package io.sluice.receive;

import io.sluice.core.SluiceException;
import io.sluice.core.commit.LoadStatus;
import io.sluice.core.durable.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The directory of all loads' records, locked for this process. */
final class Ledger implements Closeable {
    private final Path loads;
    private final FileChannel lock;
    /** Shared between loads by hash, so that their number is bounded. */
    private final Object[] locks = Stream.generate(Object::new).limit(256).toArray();

    Ledger(Path directory) {
        try {
            loads = Files.createDirectories(directory.toAbsolutePath().resolve("loads"));
            DurableFiles.sync(directory);
            lock = FileChannel.open(directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (lock.tryLock() == null) {
                throw new SluiceException("another DataReceive uses the ledger in " + directory);
            }
        } catch (IOException e) {
            throw new SluiceException("cannot open the ledger in " + directory + ": " + e, e);
        }
    }

    /** A load's records, which may not exist yet. */
    LoadRecords records(String loadId) {
        return new LoadRecords(loads.resolve(loadId), locks[Math.floorMod(loadId.hashCode(), locks.length)]);
    }

    List<LoadStatus> statuses() throws IOException {
        List<LoadStatus> statuses = new ArrayList<>();
        for (Path directory : Staging.list(loads)) {
            LoadRecords records = records(directory.getFileName().toString());
            Optional<Binding> binding = records.binding();
            if (binding.isPresent()) {
                statuses.add(records.status(binding.get()));
            }
        }
        return statuses;
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
