package io.sluice.core.durable;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;

/**
 * The one way that Sluice stores a record: JSON with a format version, written to a temporary file, synced, and then
 * linked into place. A record is either whole or absent, and of racing writers exactly one wins.
 */
public final class DurableFiles {
    private static final int FORMAT = 1;

    private record Stored(int format, JsonNode record) {}

    private DurableFiles() {}

    /** Returns false, and changes nothing, if the file exists. */
    public static boolean create(Path file, Object record) throws IOException {
        Path directory = requireNonNull(file.getParent());
        Path draft = Files.createTempFile(directory, null, ".draft");
        try {
            Files.writeString(draft, encode(record));
            sync(draft);
            Files.createLink(file, draft);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } finally {
            Files.delete(draft);
            sync(directory);
        }
    }

    public static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        return Optional.of(decode(Files.readString(file), file, type));
    }

    public static String encode(Object record) {
        return Json.write(Map.of("format", FORMAT, "record", record));
    }

    /** @param place where the text was stored */
    public static <T> T decode(String text, Object place, Class<T> type) {
        Stored stored = Json.read(text, Stored.class);
        if (stored.format() != FORMAT) {
            throw new SluiceException(
                    place + " has format " + stored.format() + ", which needs a later version of Sluice");
        }
        return Json.read(stored.record().toString(), type);
    }

    /** Syncs a file's content, or a directory's list of names. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }
}
