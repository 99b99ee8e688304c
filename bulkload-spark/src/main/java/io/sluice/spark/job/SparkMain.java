package io.sluice.spark.job;

import io.sluice.command.Commands;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "sluice",
        subcommands = {LoadJob.class, AudienceJob.class})
public final class SparkMain {
    private SparkMain() {}

    public static void main(String[] args) {
        int status = run(args);
        // YARN takes any exit from the driver for a failure.
        if (status != 0) {
            System.exit(status);
        }
    }

    /** Returns the exit status. */
    public static int run(String... args) {
        return Commands.run(new CommandLine(new SparkMain()), error -> false, args);
    }
}
