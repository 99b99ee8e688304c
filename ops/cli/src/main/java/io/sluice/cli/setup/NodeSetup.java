package io.sluice.cli.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sluice.bridge.BridgeRequest;
import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.SluiceException;
import io.sluice.core.protocol.Names;
import io.sluice.core.topology.Node;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;

/**
 * A node's two configuration files, and the services' file of secrets.
 *
 * @param host by which others reach the services over TLS; empty if they listen on loopback, or in clear
 * @param databases that the sidecar may read
 */
public record NodeSetup(
        Path configDirectory, Path secretsFile, List<String> databases, String host, int receivePort, int offloadPort) {
    public static final String READER = "sluice_reader";
    private static final List<String> SECRETS =
            List.of(Services.OFFLOAD_SECRET, Services.EVALUATOR_PASSWORD, ConnectionOptions.PASSWORD);
    private static final String HIDDEN = "filled-in-when-written";

    public List<Path> files() {
        return List.of(configDirectory.resolve("config.d/sluice.xml"), configDirectory.resolve("users.d/sluice.xml"));
    }

    /** The text of each of the {@link #files}, without secrets. */
    public List<String> shown() {
        return List.of(server(HIDDEN), users(HIDDEN, HIDDEN));
    }

    /** Secrets that are there are kept, so a copy of the file gives the next node the same. */
    public void write() throws IOException {
        if (!Files.isDirectory(configDirectory) || !Files.isWritable(configDirectory)) {
            throw new SluiceException(configDirectory
                    + " is not a directory that this user can write to; give --config-dir, or run as root");
        }
        if (!Files.exists(secretsFile)) {
            String lines = SECRETS.stream()
                    .map(name -> name + "=" + Names.newToken() + "\n")
                    .collect(joining());
            writePrivately(secretsFile, ConnectionOptions.USER + "=" + READER + "\n" + lines);
        }
        Properties secrets = new Properties();
        secrets.load(new StringReader(Files.readString(secretsFile)));
        SECRETS.stream()
                .filter(name -> !secrets.getProperty(name, "").matches("[\\w+/=.-]{16,}"))
                .findFirst()
                .ifPresent(name -> {
                    throw new SluiceException(secretsFile + " needs " + name + ", of at least 16 letters and digits");
                });
        // The users go first: the node must not call a sidecar that cannot log in.
        writePrivately(
                files().get(1),
                users(
                        hash(secrets.getProperty(ConnectionOptions.PASSWORD)),
                        hash(secrets.getProperty(Services.EVALUATOR_PASSWORD))));
        writePrivately(files().get(0), server(secrets.getProperty(Services.OFFLOAD_SECRET)));
    }

    private String server(String secret) {
        String service = host.isEmpty() ? "http://127.0.0.1" : "https://" + xml(host);
        String macros =
                host.isEmpty() && receivePort == Node.DEFAULT_RECEIVE_PORT && offloadPort == Node.DEFAULT_OFFLOAD_PORT
                        ? ""
                        : """
                    <macros>
                        <sluice_receive_url>%s:%d</sluice_receive_url>
                        <sluice_offload_url>%1$s:%d</sluice_offload_url>
                    </macros>
                """.formatted(service, receivePort, offloadPort);
        return """
                <clickhouse>
                %s    <named_collections>
                        <%s>
                            <url>%s:%d</url>
                            <headers><header><name>%s</name><value>%s</value></header></headers>
                        </%2$s>
                    </named_collections>
                </clickhouse>
                """.formatted(
                        macros, BridgeRequest.COLLECTION, service, offloadPort, BridgeRequest.SECRET_HEADER, secret);
    }

    private String users(String readerHash, String evaluatorHash) {
        return "<clickhouse>\n    <users>\n" + user(READER, readerHash, Role.SIDECAR.grants(databases))
                + user(Sandbox.EVALUATOR, evaluatorHash, List.of("NONE ON *.*")) + "    </users>\n</clickhouse>\n";
    }

    private static String user(String name, String hash, List<String> grants) {
        return """
                        <%s>
                            <password_sha256_hex>%s</password_sha256_hex>
                            <grants>
                %s            </grants>
                        </%1$s>
                """.formatted(
                        name,
                        hash,
                        grants.stream()
                                .map(grant -> " ".repeat(16) + "<query>GRANT " + xml(grant) + "</query>\n")
                                .collect(joining()));
    }

    /** Only for the owner of the node's configuration. The node reloads what changes, so it appears whole. */
    private void writePrivately(Path file, String text) throws IOException {
        Path directory = requireNonNull(file.toAbsolutePath().getParent());
        if (!Files.exists(directory)) {
            handOver(Files.createDirectories(directory));
        }
        Path draft = Files.writeString(Files.createTempFile(directory, null, ".draft"), text);
        handOver(draft);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private void handOver(Path path) throws IOException {
        PosixFileAttributes model = Files.readAttributes(configDirectory, PosixFileAttributes.class);
        if (!Files.getOwner(path).equals(model.owner())) {
            PosixFileAttributeView view = Files.getFileAttributeView(path, PosixFileAttributeView.class);
            view.setGroup(model.group());
            view.setOwner(model.owner());
        }
    }

    private static String hash(String password) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(password.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String xml(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}
