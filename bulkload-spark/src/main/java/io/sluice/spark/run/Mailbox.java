package io.sluice.spark.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Http;
import io.sluice.core.protocol.Shipment;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A directory through which executors talk to the driver. A message is a file that appears whole, by a rename: a
 * {@link Header} as JSON, its signature, and a body. The driver acts with the user's ClickHouse account, so it takes
 * only headers that were signed with the secret that it gave its tasks.
 */
record Mailbox(URI directory, SerializableConfiguration hadoop, String secret) implements Serializable {
    static final String REQUEST = ".request";
    static final String REPLY = ".reply";
    private static final int MAX_HEADER_BYTES = 1 << 24;
    private static final int BUFFER_BYTES = 1 << 20;

    /**
     * A statement over the rows in the body; or, with a shipment, an upload. In a reply, {@code sql} is the error or
     * empty.
     */
    record Header(@Nullable Shipment shipment, String sql, String structure, String format) {}

    interface Reader<T> {
        T read(Header header, InputStream body) throws IOException;
    }

    FileSystem files() throws IOException {
        return new Path(directory).getFileSystem(hadoop.value());
    }

    Path path(String name) {
        return new Path(new Path(directory), name);
    }

    /** Returns the message's size. */
    long put(String name, Header header, Http.BodyWriter body) throws IOException {
        byte[] json = Json.write(header).getBytes(UTF_8);
        Path draft = path(name + ".draft");
        try (DataOutputStream out =
                new DataOutputStream(new BufferedOutputStream(files().create(draft), BUFFER_BYTES))) {
            out.writeInt(json.length);
            out.write(json);
            out.write(signature(name, json));
            body.write(out);
        }
        long size = files().getFileStatus(draft).getLen();
        if (!files().rename(draft, path(name))) {
            throw new IOException("cannot rename " + draft);
        }
        return size;
    }

    <T> T open(String name, Reader<T> reader) throws IOException {
        try (DataInputStream in =
                new DataInputStream(new BufferedInputStream(files().open(path(name)), BUFFER_BYTES))) {
            byte[] json = in.readNBytes(Math.max(0, Math.min(MAX_HEADER_BYTES, in.readInt())));
            byte[] expected = signature(name, json);
            if (!MessageDigest.isEqual(expected, in.readNBytes(expected.length))) {
                throw new SluiceException(path(name) + " is not from this load");
            }
            return reader.read(Json.read(new String(json, UTF_8), Header.class), in);
        }
    }

    private byte[] signature(String name, byte[] header) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec((secret + name).getBytes(UTF_8), mac.getAlgorithm()));
            return mac.doFinal(header);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
