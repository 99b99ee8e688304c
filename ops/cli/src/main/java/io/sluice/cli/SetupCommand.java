package io.sluice.cli;

import io.sluice.bridge.udf.UdfInstaller;
import io.sluice.cli.setup.NodeSetup;
import io.sluice.cli.setup.Role;
import io.sluice.core.SluiceException;
import io.sluice.core.topology.Node;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "setup",
        description = "Print or write a node's configuration for Sluice, and list the least grants for each role.",
        footer = "%nExample: sudo sluice setup --database db --host ch1.example --write")
final class SetupCommand implements Callable<Integer> {
    @Mixin
    private UdfCommand.Directories directories;

    @Option(names = "--database", split = ",", paramLabel = "DB", description = "Those that Sluice works on.")
    private List<String> databases = new ArrayList<>();

    @Option(
            names = "--host",
            paramLabel = "NAME",
            description = "This node's name in the services' TLS certificate. Default: no TLS.")
    private String host = "";

    @Option(names = "--receive-port", paramLabel = "PORT", description = "Default: 8471.")
    private int receivePort = Node.DEFAULT_RECEIVE_PORT;

    @Option(names = "--offload-port", paramLabel = "PORT", description = "Default: 8472.")
    private int offloadPort = Node.DEFAULT_OFFLOAD_PORT;

    @Option(
            names = "--secrets",
            paramLabel = "FILE",
            description = "Made if it is missing. Every node needs the same. Default: /etc/sluice/secrets.env.")
    private Path secrets = Path.of("/etc/sluice/secrets.env");

    @Option(names = "--write", description = "Write the files, in place of printing them.")
    private boolean writes;

    @Option(names = "--remove", description = "Delete the files, and those of `sluice udf`.")
    private boolean removes;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException {
        NodeSetup setup = new NodeSetup(directories.config, secrets, databases, host, receivePort, offloadPort);
        if (removes ? writes : databases.isEmpty()) {
            throw new ParameterException(command.commandLine(), "give --database, or --remove alone");
        }
        try {
            if (removes) {
                remove(setup);
            } else {
                install(setup);
            }
        } catch (AccessDeniedException e) {
            throw new SluiceException("this user may not change " + e.getFile() + "; run as root", e);
        }
        return 0;
    }

    private void install(NodeSetup setup) throws IOException {
        if (writes) {
            setup.write();
            setup.files().forEach(file -> System.out.println("-- Wrote " + file));
            System.out.println("-- The services' secrets are in " + secrets
                    + "; copy it to the next node before you set that up.");
        } else {
            IntStream.range(0, setup.files().size())
                    .forEach(i -> System.out.println("<!-- " + setup.files().get(i) + " -->\n"
                            + setup.shown().get(i)));
        }
        System.out.println("-- Run these on every node, and grant the roles to your users.");
        for (Role role : EnumSet.complementOf(EnumSet.of(Role.SIDECAR))) {
            System.out.println("\nCREATE ROLE IF NOT EXISTS sluice_" + role.label() + ";");
            role.grants(databases)
                    .forEach(grant -> System.out.println("GRANT " + grant + " TO sluice_" + role.label() + ";"));
        }
    }

    private void remove(NodeSetup setup) throws IOException {
        for (Path file : Stream.of(
                        setup.files(),
                        UdfInstaller.installed(directories.config, directories.scripts),
                        List.of(secrets))
                .flatMap(List::stream)
                .toList()) {
            if (Files.deleteIfExists(file)) {
                System.out.println("Deleted " + file);
            }
        }
        System.out.println(
                "No table was touched. The views of datasets, the database `sluice` and the roles stay until you drop them.");
    }
}
