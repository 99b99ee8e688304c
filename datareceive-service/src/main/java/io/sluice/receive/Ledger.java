package io.sluice.receive;

import io.sluice.core.SluiceException;
import io.sluice.core.durable.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.UserPrincipal;
import java.util.stream.Stream;

/** The directory of the records of all loads and rebalances, locked for this process. */
final class Ledger implements Closeable {
    private final Path runs;
    private final Path rebalances;
    private final Object epochLock = new Object();
    private final FileChannel lock;
    /** Shared between runs by hash, so that their number is bounded. */
    private final Object[] locks = Stream.generate(Object::new).limit(256).toArray();

    /** Apart from the loads', which are held for too long to wait for in a cut-over. */
    private final Object[] moveLocks = Stream.generate(Object::new).limit(256).toArray();

    Ledger(Path directory) {
        try {
            runs = Files.createDirectories(directory.toAbsolutePath().resolve("runs"));
            rebalances = Files.createDirectories(runs.resolveSibling("rebalances"));
            DurableFiles.sync(directory);
            lock = FileChannel.open(directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (lock.tryLock() == null) {
                throw new SluiceException("another DataReceive uses the ledger in " + directory);
            }
        } catch (IOException e) {
            throw new SluiceException("cannot open the ledger in " + directory + ": " + e, e);
        }
    }

    /** This process's system user, as the owner of a file that it makes. */
    UserPrincipal user() throws IOException {
        Path probe = Files.createTempFile(runs.getParent(), null, null);
        try {
            return Files.getOwner(probe);
        } finally {
            Files.delete(probe);
        }
    }

    /** A run's records, which may not exist yet. */
    FileRecords records(String run) {
        return new FileRecords(runs.resolve(run), locks[Math.floorMod(run.hashCode(), locks.length)]);
    }

    /** A rebalance's own records. Its lock may be taken while a move's is held, and never the other way round. */
    FileRecords rebalance(String run) {
        return new FileRecords(rebalances.resolve(run), epochLock);
    }

    FileRecords move(String run, String move) {
        return new FileRecords(
                rebalances.resolve(run).resolve(move), moveLocks[Math.floorMod(move.hashCode(), moveLocks.length)]);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
