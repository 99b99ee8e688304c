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
        return Staging.list(directory).stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    /** Of a finished run only what answers a late caller is kept. */
    void trim() {
        names("").stream()
                .filter(name -> !Set.of(Binding.RECORD, DECISION, FINISHED).contains(name))
                .forEach(name -> Io.run(() -> Files.deleteIfExists(directory.resolve(name))));
    }
}
