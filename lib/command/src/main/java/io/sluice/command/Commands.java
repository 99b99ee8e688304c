package io.sluice.command;

import io.sluice.core.SluiceException;
import java.util.function.Predicate;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** Runs a command line. The status is 0 for success, 1 for a failure and 2 for wrong usage. */
public final class Commands {
    private static final String VERBOSE = "--verbose";

    private Commands() {}

    /** @param explained whether an exception's message is written for users, beside {@link SluiceException} */
    public static int run(CommandLine line, Predicate<Exception> explained, String... args) {
        line.setCaseInsensitiveEnumValuesAllowed(true).setExpandAtFiles(false);
        line.getCommandSpec()
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .scopeType(ScopeType.INHERIT)
                        .description("Show this help.")
                        .build())
                .addOption(OptionSpec.builder(VERBOSE)
                        .scopeType(ScopeType.INHERIT)
                        .description("Show a stack trace with an error.")
                        .build());
        line.setParameterExceptionHandler((error, unused) -> {
            System.err.println("sluice: " + error.getMessage() + " (see "
                    + error.getCommandLine().getCommandSpec().qualifiedName() + " --help)");
            return CommandLine.ExitCode.USAGE;
        });
        line.setExecutionExceptionHandler((error, command, parsed) -> {
            boolean forUsers = error instanceof SluiceException || explained.test(error);
            System.err.println("sluice: " + (forUsers ? error.getMessage() : error));
            if (isVerbose(parsed)) {
                error.printStackTrace();
            }
            return CommandLine.ExitCode.SOFTWARE;
        });
        return line.execute(args);
    }

    private static boolean isVerbose(ParseResult parsed) {
        return parsed.hasMatchedOption(VERBOSE) || (parsed.hasSubcommand() && isVerbose(parsed.subcommand()));
    }
}
