package io.sluice.cli;

import static java.util.stream.Collectors.joining;

import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Shell;
import io.sluice.core.SluiceException;
import io.sluice.sandbox.Directories;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxNode;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "sandbox",
        description = "A real ClickHouse cluster on this machine, with Sluice's services.",
        footer = "%nExample: sluice sandbox up --shards 2 && eval \"$(sluice sandbox env)\"")
final class SandboxCommand {
    /** Which sandbox. */
    static final class Place {
        @Option(names = "--dir", paramLabel = "DIR", description = "Default: ~/.local/share/sluice/sandbox.")
        Path directory = Directories.defaultSandbox();

        Sandbox open() {
            return Sandbox.find(directory)
                    .orElseThrow(() ->
                            new SluiceException("there is no sandbox in " + directory + "; run `sluice sandbox up`"));
        }

        /** The option as the user would repeat it. */
        String argument() {
            return directory.equals(Directories.defaultSandbox()) ? "" : " --dir " + Shell.quote(directory.toString());
        }
    }

    @Command(
            name = "up",
            footer = "%nExample: sluice sandbox up --shards 4",
            description = "Start it, and return once everything serves.")
    void up(
            @Mixin Place place,
            @Option(names = "--shards", paramLabel = "N", description = "Default: 3, or as before.") @Nullable
                    Integer shards,
            @Option(
                            names = "--base-port",
                            paramLabel = "PORT",
                            description = "Each shard takes four ports. Default: 18123, or as before.")
                    @Nullable
                    Integer basePort) {
        Sandbox sandbox = Sandbox.prepare(place.directory, shards, basePort);
        Services.start(sandbox);
        System.out.println("The cluster `sandbox` serves at " + shardUrls(sandbox));
        System.out.println("To connect: eval \"$(sluice sandbox env" + place.argument() + ")\"");
    }

    @Command(
            name = "env",
            footer = "%nExample: sluice sandbox env",
            description = "Print the variables that point commands at it.")
    void env(@Mixin Place place) {
        Sandbox sandbox = place.open();
        Map<String, String> variables = new TreeMap<>(ConnectionOptions.environment(Services.entry(sandbox)));
        variables.put("SLUICE_SHARD_URLS", shardUrls(sandbox));
        variables.forEach((name, value) -> System.out.println("export " + name + "=" + Shell.quote(value)));
    }

    @Command(name = "down", footer = "%nExample: sluice sandbox down", description = "Stop it. The data stays.")
    void down(@Mixin Place place) {
        place.open().stop();
    }

    private static String shardUrls(Sandbox sandbox) {
        return sandbox.nodes().stream().map(SandboxNode::url).collect(joining(" "));
    }
}
