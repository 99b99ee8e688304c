package io.sluice.cli;

import io.sluice.cli.local.Services;
import io.sluice.command.Units;
import io.sluice.core.topology.Node;
import io.sluice.receive.DataReceive;
import io.sluice.receive.Limits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = Services.RECEIVE,
        description = "Run DataReceive beside a node, as the system user that runs the node.",
        footer = "%nExample: sluice receive --url http://127.0.0.1:8123 --ledger /var/lib/sluice")
final class ReceiveCommand implements Callable<Integer> {
    @Mixin
    private ListenOptions listen;

    @Option(
            names = "--url",
            required = true,
            defaultValue = "${env:SLUICE_URL}",
            paramLabel = "URL",
            description = "The node's own HTTP address.")
    private String url;

    @Option(
            names = "--ledger",
            required = true,
            paramLabel = "DIR",
            description = "Where the loads' records are kept. It must be as durable as the node's data.")
    private Path ledger;

    @Option(names = "--max-uploads", paramLabel = "N", description = "At once; further ones wait. Default: 32.")
    private int maxUploads = Limits.DEFAULT.maxUploads();

    @Option(
            names = "--max-part-size",
            paramLabel = "BYTES",
            converter = Units.Size.class,
            description = "Default: 64GiB.")
    private long maxPartBytes = Limits.DEFAULT.maxPartBytes();

    @Option(
            names = "--min-free",
            paramLabel = "BYTES",
            converter = Units.Size.class,
            description = "Uploads wait while the disk has less room. Default: 1GiB.")
    private long minFreeBytes = Limits.DEFAULT.minFreeBytes();

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (DataReceive service = new DataReceive(url, ledger, new Limits(maxUploads, maxPartBytes, minFreeBytes))) {
            listen.serve("DataReceive", Node.DEFAULT_RECEIVE_PORT, url, service);
        }
        return 0;
    }
}
