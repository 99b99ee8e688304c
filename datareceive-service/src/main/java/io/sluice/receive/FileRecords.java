package io.sluice.receive;

import static java.util.Objects.requireNonNull;

import io.sluice.core.Io;
import io.sluice.core.durable.DurableFiles;
import io.sluice.core.stage.Records;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One run's directory in the ledger, a file for each record.
 *
 * @param lock held for each change of the run's state
 */
record FileRecords(Path directory, Object lock) implements Records {
    @Override
    public boolean create(String name, Object value) {
        return Io.call(() -> {
            if (!Files.isDirectory(directory)) {
                DurableFiles.sync(
                        requireNonNull(Files.createDirectories(directory).getParent()));
            }
            // A record that exists is confirmed without a write, which a full disk would refuse.
            return !has(name) && DurableFiles.create(directory.resolve(name), value);
        });
    }

    @Override
    public <T> Optional<T> read(String name, Class<T> type) {
        return Io.call(() -> DurableFiles.read(directory.resolve(name), type));
    }

    @Override
    public boolean has(String name) {
        return Files.exists(directory.resolve(name));
    }

    List<String> names(String prefix) {
        return FileTrees.list(directory).stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    /** Adds to a series of records, for a caller that holds the lock. */
    void append(String series, Object value) {
        create(series + "." + names(series + ".").size(), value);
    }

    <T> Optional<T> latest(String series, Class<T> type) {
        return read(series + "." + (names(series + ".").size() - 1), type);
    }

    /** Of a finished run only what answers a late caller is kept. */
    void trim(Set<String> kept) {
        names("").stream()
                .filter(name -> !kept.contains(name))
                .forEach(name -> FileTrees.delete(directory.resolve(name)));
    }
}
