package io.sluice.cli;

import io.sluice.command.Commands;
import io.sluice.core.Version;
import io.sluice.sandbox.SandboxException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sluice",
        versionProvider = Main.Versions.class,
        description = "Bulk loading, rebalancing and event analysis for ClickHouse and Doris.",
        footer = "%nExample: sluice demo",
        subcommands = {
            DemoCommand.class,
            SandboxCommand.class,
            SqlCommand.class,
            LoadCommand.class,
            LoadsCommand.class,
            RebalanceCommand.class,
            DatasetCommand.class,
            AudienceCommand.class,
            ReportCommand.class,
            DorisCommand.class,
            SetupCommand.class,
            DoctorCommand.class,
            UdfCommand.class,
            ReceiveCommand.class,
            OffloadCommand.class,
            BenchCommand.class,
            CompletionCommand.class
        })
public final class Main {
    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    @SuppressWarnings("UnusedVariable") // picocli acts on it
    private boolean showsVersion;

    static final class Versions implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Sluice " + Version.CURRENT};
        }
    }

    Main() {}

    public static void main(String[] args) {
        System.exit(Commands.run(new Main(), SandboxException.class::isInstance, args));
    }
}
