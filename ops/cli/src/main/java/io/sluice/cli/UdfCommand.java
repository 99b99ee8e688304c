package io.sluice.cli;

import io.sluice.bridge.udf.UdfInstaller;
import io.sluice.core.SluiceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "udf",
        description = "Install sluiceFunnel, sluiceFunnelSeconds and sluicePaths on this machine's ClickHouse server.",
        footer = "%nExample: sudo sluice udf")
final class UdfCommand implements Callable<Integer> {
    /** A server's own. */
    static final class Directories {
        @Option(
                names = "--config-dir",
                paramLabel = "DIR",
                description = "The one with config.xml. Default: /etc/clickhouse-server.")
        Path config = Path.of("/etc/clickhouse-server");

        @Option(
                names = "--scripts-dir",
                paramLabel = "DIR",
                description = "The server's user_scripts_path. Default: /var/lib/clickhouse/user_scripts.")
        Path scripts = Path.of("/var/lib/clickhouse/user_scripts");
    }

    @Mixin
    private Directories server;

    @Override
    public Integer call() throws IOException {
        Path config = server.config;
        if (!Files.isDirectory(config) || !Files.isWritable(config)) {
            throw new SluiceException(
                    config + " is not a directory that this user can write to; give --config-dir, or run as root");
        }
        UdfInstaller.install(config, server.scripts).forEach(file -> System.out.println("Wrote " + file));
        return 0;
    }
}
