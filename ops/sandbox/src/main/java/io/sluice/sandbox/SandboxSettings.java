package io.sluice.sandbox;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Properties;

/** What {@code sandbox.properties} keeps between runs. Format version 1. */
record SandboxSettings(int shards, int basePort, String password, String evaluatorPassword, String offloadSecret) {
    private static final String FILE = "sandbox.properties";
    private static final int MAX_SHARDS = 64;

    SandboxSettings {
        if (shards < 1 || shards > MAX_SHARDS) {
            throw new SandboxException("a sandbox has 1 to " + MAX_SHARDS + " shards, not " + shards);
        }
        if (basePort < 1 || basePort > 65536 - shards * SandboxNode.PORTS) {
            throw new SandboxException("ports from " + basePort + " up cannot serve " + shards + " shards");
        }
    }

    static SandboxSettings generate(int shards, int basePort) {
        return new SandboxSettings(shards, basePort, secret(), secret(), secret());
    }

    static Optional<SandboxSettings> read(Path directory) {
        Properties stored = new Properties();
        try (Reader in = Files.newBufferedReader(directory.resolve(FILE))) {
            stored.load(in);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new SandboxException("cannot read the sandbox in " + directory, e);
        }
        if (!"1".equals(stored.getProperty("version"))) {
            throw new SandboxException(directory.resolve(FILE) + " is damaged or from a later version of Sluice");
        }
        return Optional.of(new SandboxSettings(
                Integer.parseInt(stored.getProperty("shards")),
                Integer.parseInt(stored.getProperty("basePort")),
                stored.getProperty("password"),
                stored.getProperty("evaluatorPassword"),
                stored.getProperty("offloadSecret")));
    }

    void write(Path directory) throws IOException {
        Path draft = Files.createTempFile(directory, FILE, null); // readable by its owner alone
        Files.writeString(draft, """
                shards=%d
                basePort=%d
                password=%s
                evaluatorPassword=%s
                offloadSecret=%s
                version=1
                """.formatted(shards, basePort, password, evaluatorPassword, offloadSecret));
        Files.move(draft, directory.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
    }

    SandboxSettings resized(int newShards, int newBasePort) {
        return new SandboxSettings(newShards, newBasePort, password, evaluatorPassword, offloadSecret);
    }

    @Override
    public String toString() {
        return shards + " shards from port " + basePort;
    }

    private static String secret() {
        byte[] bytes = new byte[16];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
