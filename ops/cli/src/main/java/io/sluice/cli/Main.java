package io.sluice.cli;

import io.sluice.command.Commands;
import io.sluice.sandbox.SandboxException;
import picocli.CommandLine.Command;

@Command(
        name = "sluice",
        description = "Bulk loading, rebalancing and event analysis for ClickHouse and Doris.",
        footer = "%nTo see it work: sluice demo",
        subcommands = {
            DemoCommand.class,
            SandboxCommand.class,
            SqlCommand.class,
            LoadCommand.class,
            LoadsCommand.class,
            RebalanceCommand.class,
            DatasetCommand.class,
            AudienceCommand.class,
            DorisCommand.class,
            UdfCommand.class,
            ReceiveCommand.class,
            OffloadCommand.class,
            BenchCommand.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(Commands.run(new Main(), SandboxException.class::isInstance, args));
    }
}
