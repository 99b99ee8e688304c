package io.sluice.cli;

import io.sluice.command.Commands;
import io.sluice.core.Version;
import io.sluice.sandbox.SandboxException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sluice",
        versionProvider = Main.Versions.class,
        description = "Bulk loading, rebalancing and event analysis for ClickHouse and Doris.",
        footer = "%nExample: sluice demo")
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            SandboxCommand.class,
            SetupCommand.class,
            DoctorCommand.class,
            SqlCommand.class,
            LoadCommand.class,
            LoadsCommand.class,
            RebalanceCommand.class,
            DatasetCommand.class,
            AudienceCommand.class,
            ReportCommand.class,
            DorisCommand.class,
            UdfCommand.class,
            ReceiveCommand.class,
            OffloadCommand.class,
            BenchCommand.class,
            CompletionCommand.class);

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    @SuppressWarnings("UnusedVariable") // picocli acts on it
    private boolean showsVersion;

    static final class Versions implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Sluice " + Version.CURRENT};
        }
    }

    private Main() {}

    /** With only the command of this name, if there is one: reading all of them takes a third of a second. */
    static CommandLine commands(String name) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> type.getAnnotation(Command.class).name().equals(name))
                .toList();
        CommandLine root = new CommandLine(new Main());
        (named.isEmpty() ? COMMANDS : named).forEach(root::addSubcommand);
        return root;
    }

    public static void main(String[] args) {
        System.exit(Commands.run(commands(args.length == 0 ? "" : args[0]), SandboxException.class::isInstance, args));
    }
}
