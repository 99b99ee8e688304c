package io.sluice.spark.job;

import io.sluice.command.FileFormat;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.spark.run.SparkInput;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file to load.
 *
 * @param partitionRoot the directory above its {@code column=value} directories, if it has such
 */
record InputFile(
        URI uri,
        long sizeBytes,
        long modifiedMillis,
        FileFormat format,
        @Nullable String partitionRoot) implements Serializable {

    /** The files that the arguments name, once each. As in Spark, a directory's {@code _} and {@code .} entries are left out. */
    static List<InputFile> list(List<String> arguments, @Nullable FileFormat format, Configuration hadoop)
            throws IOException {
        Map<URI, InputFile> files = new LinkedHashMap<>();
        for (String argument : arguments) {
            // A colon in a relative name would be taken for the end of a scheme.
            Path path = argument.matches("[A-Za-z][\\w+.-]*:/.*")
                    ? new Path(argument)
                    : new Path(null, null, argument.startsWith("/") ? argument : "./" + argument);
            FileSystem system = path.getFileSystem(hadoop);
            List<InputFile> found = new ArrayList<>();
            boolean exact = system.exists(path);
            FileStatus[] matches = exact ? new FileStatus[] {system.getFileStatus(path)} : system.globStatus(path);
            for (FileStatus match : matches == null ? new FileStatus[0] : matches) {
                if (!isHidden(match) || (exact && !match.getPath().getName().equals("_SUCCESS"))) {
                    collect(system, match, null, format, found);
                }
            }
            if (found.isEmpty() && !path.getName().equals("_SUCCESS")) {
                throw new SluiceException("there is no file at " + argument);
            }
            found.forEach(file -> files.putIfAbsent(file.uri(), file));
        }
        return List.copyOf(files.values());
    }

    /** The same for the same files, unchanged, in any order. */
    static String digest(List<InputFile> files) {
        return "files "
                + Json.digest(files.stream()
                        .map(file -> file.uri + " " + file.sizeBytes + " " + file.modifiedMillis)
                        .sorted()
                        .toList());
    }

    Path path() {
        return new Path(uri);
    }

    /** A failure while a file was read. One that came from a server is not the file's. */
    static SluiceException failure(URI file, Exception cause) {
        SluiceException reason = SparkInput.explain(cause);
        return reason instanceof HttpException
                ? reason
                : new SluiceException(display(file) + ": " + reason.getMessage(), cause);
    }

    private static String display(URI uri) {
        return "file".equals(uri.getScheme()) ? uri.getPath() : uri.toString();
    }

    private static void collect(
            FileSystem system,
            FileStatus entry,
            @Nullable String root,
            @Nullable FileFormat format,
            List<InputFile> found)
            throws IOException {
        Path path = entry.getPath();
        if (!entry.isDirectory()) {
            found.add(new InputFile(
                    path.toUri(),
                    entry.getLen(),
                    entry.getModificationTime(),
                    format == null ? FileFormat.ofName(display(path.toUri())) : format,
                    root));
            return;
        }
        for (FileStatus child : system.listStatus(path)) {
            if (child.getPath().getName().matches("_delta_log|_spark_metadata|\\.hoodie")) {
                throw new SluiceException(
                        display(path.toUri())
                                + " has a log that says which of its files count; read it with Spark, and write to the sluice format");
            }
            boolean partition = child.isDirectory() && child.getPath().getName().contains("=");
            if (partition || !isHidden(child)) {
                collect(system, child, root == null && partition ? path.toString() : root, format, found);
            }
        }
    }

    private static boolean isHidden(FileStatus entry) {
        return entry.getPath().getName().startsWith("_")
                || entry.getPath().getName().startsWith(".");
    }
}
