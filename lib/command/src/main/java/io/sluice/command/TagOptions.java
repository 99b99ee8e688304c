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

/** The arguments of {@code sluice audience tags}, and of {@code spark-submit sluice-spark.jar audience tags}. */
@Command(
        description = "Turn a profile table into tags, through Spark. Each replaces the tag of its name.",
        footer = "%nExample: sluice audience tags --id-column user_id profiles/")
public final class TagOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Mixin
    public ConnectionOptions connection;

    @Mixin
    public AccessOptions access;

    @Option(names = "--database", paramLabel = "DB", description = "Of the audiences. Default: audiences.")
    public String database = "audiences";

    @Option(names = "--id-column", required = true, paramLabel = "COLUMN", description = "The user's id.")
    public String idColumn;

    @Option(
            names = "--tags",
            split = ",",
            paramLabel = "COLUMN",
            description = "The columns of a wide table. Default: all others.")
    public List<String> tags = new ArrayList<>();

    @Option(
            names = "--tag-column",
            paramLabel = "COLUMN",
            description = "For a long table: the column that names each row's tag.")
    public @Nullable String tagColumn;

    @Option(names = "--value-column", paramLabel = "COLUMN", description = "For a long table. Default: value.")
    public String valueColumn = "value";

    @Option(
            names = "--from-table",
            paramLabel = "NAME",
            description = "Read a table of Spark's catalogs in place of files.")
    public @Nullable String sourceTable;

    @Option(names = "--json", description = "Print the summary as JSON.")
    public boolean json;

    @Parameters(paramLabel = "FILE", description = "Parquet or ORC files, directories or glob patterns.")
    public List<String> files = new ArrayList<>();

    /** @param time from after Spark has started */
    public record Summary(List<String> tags, long users, long newUsers, Timing time) {}

    /** Whether an input column is needed. */
    public boolean reads(String column) {
        List<String> named = tagColumn != null ? List.of(tagColumn, valueColumn) : tags;
        return named.isEmpty()
                || column.equalsIgnoreCase(idColumn)
                || named.stream().map(String::strip).anyMatch(column::equalsIgnoreCase);
    }

    public void checkInput() {
        if (files.isEmpty() == (sourceTable == null)) {
            throw new ParameterException(command.commandLine(), "give either files or --from-table");
        }
        if (tagColumn != null && !tags.isEmpty()) {
            throw new ParameterException(
                    command.commandLine(), "--tags is for a wide table, and --tag-column for a long one");
        }
    }
}
