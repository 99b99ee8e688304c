package io.sluice.command;

import io.sluice.core.client.Server;
import io.sluice.core.commit.Access;
import java.time.Duration;
import picocli.CommandLine.Option;

/** How loads and rebalances call the nodes. */
public final class AccessOptions {
    @Option(
            names = "--work-database",
            paramLabel = "DB",
            description = "For the journals, and scratch tables. Default: sluice.")
    public String workDatabase = "sluice";

    @Option(
            names = "--max-wait",
            paramLabel = "TIME",
            converter = Units.Time.class,
            description = "For a node with too many parts or too little disk, and for a second copy. Default: 10m.")
    private Duration maxWait = Duration.ofMinutes(10);

    @Option(
            names = "--allow-cleartext",
            description = "Send the password to a DataReceive or a Doris backend on another machine without TLS.")
    private boolean allowsCleartext;

    public Access access(Server entry) {
        return new Access(entry.account(), maxWait, allowsCleartext);
    }
}
