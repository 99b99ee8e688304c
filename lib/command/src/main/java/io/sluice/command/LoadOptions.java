package io.sluice.command;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The arguments of {@code sluice load}, and of {@code spark-submit sluice-spark.jar load}. */
@Command(
        description = "Load Parquet, ORC, CSV or JSON Lines files through Spark, exactly once.",
        footer = "%nExample: sluice load --table db.events events/*.parquet")
public final class LoadOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Mixin
    public ConnectionOptions connection;

    @Mixin
    public LoadFlags flags;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "parquet, orc, csv or json. Default: by each file's extension.")
    public @Nullable FileFormat format;

    @Option(
            names = "--from-table",
            paramLabel = "NAME",
            description = "Read a table of Spark's catalogs in place of files.")
    public @Nullable String sourceTable;

    @Option(names = "--json", description = "Print the summary as JSON.")
    public boolean json;

    @Parameters(paramLabel = "FILE", description = "Files, directories or glob patterns, on any Hadoop file system.")
    public List<String> files = new ArrayList<>();

    public void checkInput() {
        if (files.isEmpty() == (sourceTable == null)) {
            throw new ParameterException(command.commandLine(), "give either files or --from-table");
        }
    }
}
