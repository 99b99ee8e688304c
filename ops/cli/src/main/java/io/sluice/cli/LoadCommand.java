package io.sluice.cli;

import io.sluice.cli.local.LocalSpark;
import io.sluice.cli.local.Services;
import io.sluice.command.LoadOptions;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "load")
final class LoadCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private LoadOptions options;

    @Override
    public Integer call() throws IOException, InterruptedException {
        options.checkInput();
        return LocalSpark.bundled()
                .load(
                        options.connection.server(Services::defaultSandbox),
                        spec.root().commandLine().getParseResult().originalArgs());
    }
}
