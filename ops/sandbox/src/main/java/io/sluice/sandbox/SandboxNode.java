package io.sluice.sandbox;

import java.nio.file.Path;

/** One shard of a sandbox: its directory and its four consecutive loopback ports. */
public record SandboxNode(int shard, Path directory, int httpPort) {
    static final int PORTS = 4;

    public int tcpPort() {
        return httpPort + 1;
    }

    public int receivePort() {
        return httpPort + 2;
    }

    public int offloadPort() {
        return httpPort + 3;
    }

    public Path scriptsDirectory() {
        return directory.resolve("user_scripts");
    }

    public String url() {
        return "http://127.0.0.1:" + httpPort;
    }
}
