package io.sluice.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Print a script that completes commands and options in bash and zsh.",
        footer = "%nExample: source <(sluice completion)")
final class CompletionCommand implements Runnable {

    @Override
    public void run() {
        System.out.println(AutoComplete.bash("sluice", Main.commands("")));
    }
}
