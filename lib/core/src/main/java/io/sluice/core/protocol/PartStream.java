package io.sluice.core.protocol;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import io.sluice.core.bytes.Digest;
import io.sluice.core.bytes.FileHasher;
import io.sluice.core.part.Checksums;
import io.sluice.core.part.PartFiles;
import io.sluice.core.part.PartSink;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A part on the wire. For each file: its name as a varint length and bytes; its content as chunks, each behind a
 * varint length; a zero length; its {@link Digest}. An empty name ends the part. A projection's files have its directory before
 * their names.
 */
public final class PartStream {
    private static final int BUFFER_BYTES = 1 << 18;

    private PartStream() {}

    /** Produces a part's files. */
    public interface PartSource {
        void writeTo(PartSink sink) throws IOException;
    }

    public static void write(OutputStream out, PartSource source) throws IOException {
        ByteSink frame = new ByteSink();
        source.writeTo(new PartSink() {
            @Override
            public void beginFile(String name) {
                frame.writeString(name);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                if (length > 0) {
                    frame.writeVarint(length);
                    out.write(frame.array(), 0, frame.size());
                    frame.clear();
                    out.write(bytes, from, length);
                }
            }

            @Override
            public void endFile(Digest digest) {
                frame.writeVarint(0);
                digest.write(frame);
            }
        });
        frame.writeString("");
        out.write(frame.array(), 0, frame.size());
    }

    /**
     * Passes a part to a sink in constant memory. A file is ended only if it matches its digest, and this returns only
     * if the files are those that the part's own checksums list.
     */
    public static void read(InputStream stream, PartSink sink) throws IOException {
        ByteSource in = new ByteSource(stream);
        ByteSink buffer = new ByteSink();
        Map<String, Listing> directories = new TreeMap<>(Map.of("", new Listing()));
        for (String name = readName(in); !name.isEmpty(); name = readName(in)) {
            sink.beginFile(name);
            int slash = name.indexOf('/');
            Listing directory =
                    directories.computeIfAbsent(name.substring(0, Math.max(0, slash)), unused -> new Listing());
            String file = name.substring(slash + 1);
            ByteSink checksums = directory.checksums;
            FileHasher hasher = new FileHasher();
            for (long left = in.readCount(Integer.MAX_VALUE); left > 0; ) {
                int step = (int) Math.min(left, BUFFER_BYTES - buffer.size());
                in.readInto(buffer, step);
                left = step < left ? left - step : in.readCount(Integer.MAX_VALUE);
                if (left == 0 || buffer.size() == BUFFER_BYTES) {
                    hasher.update(buffer.array(), 0, buffer.size());
                    sink.write(buffer.array(), 0, buffer.size());
                    if (file.equals(Checksums.FILE) && checksums.size() < Checksums.MAX_BYTES) {
                        checksums.write(buffer.array(), 0, buffer.size());
                    }
                    buffer.clear();
                }
            }
            Digest digest = hasher.digest();
            if (!digest.equals(Digest.read(in))) {
                throw new IOException(name + " does not match its hash");
            }
            sink.endFile(digest);
            directory.received.put(file, digest);
        }
        for (Listing directory : directories.values()) {
            directory.check(directories.keySet());
        }
    }

    /** No hash covers a name, so one that is not valid may have been damaged on the way. */
    private static String readName(ByteSource in) throws IOException {
        String name = in.readString(2 * PartFiles.MAX_NAME_BYTES + 1);
        try {
            return name.isEmpty() ? name : Names.file(name);
        } catch (SluiceException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** What has arrived of a part's own files, or of a projection's. */
    private static final class Listing {
        final Map<String, Digest> received = new TreeMap<>();
        final ByteSink checksums = new ByteSink();

        void check(Set<String> projections) throws IOException {
            if (!received.keySet().containsAll(PartFiles.REQUIRED)) {
                throw new IOException("the part lacks one of " + new TreeSet<>(PartFiles.REQUIRED));
            }
            Map<String, Digest> listed = Checksums.parse(checksums.toByteArray());
            listed.keySet().removeIf(name -> name.endsWith(PartFiles.PROJECTION) && projections.contains(name));
            received.keySet().removeIf(name -> PartFiles.UNLISTED.contains(name) && !listed.containsKey(name));
            if (!received.equals(listed)) {
                throw new IOException("the files are not those that " + Checksums.FILE + " lists");
            }
        }
    }
}
