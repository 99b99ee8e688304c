package io.sluice.command;

import io.sluice.core.SluiceException;
import io.sluice.core.commit.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of {@code sluice load}, and of {@code spark-submit sluice-spark.jar load}. */
@Command(
        description = "Load Parquet, ORC, CSV or JSON Lines files through Spark, exactly once.",
        footer = "%nExample: sluice load --table db.events events/*.parquet")
public final class LoadOptions {
    @Mixin
    public ConnectionOptions connection;

    @Option(
            names = "--table",
            required = true,
            paramLabel = "DB.TABLE",
            description = "A Distributed table, or a MergeTree table on one node.")
    public String table;

    @Option(names = "--mode", paramLabel = "MODE", description = "Only append so far.")
    public String mode = "append";

    @Option(
            names = "--load-id",
            paramLabel = "ID",
            description = "A name for this load. A name that was used before is refused.")
    public String loadId = Names.newToken();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "parquet, orc, csv or json. Default: by each file's extension.")
    public @Nullable FileFormat format;

    @Option(names = "--json", description = "Print the summary as JSON.")
    public boolean json;

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "Files, directories or glob patterns, on any Hadoop file system.")
    public List<String> files;

    public void checkMode() {
        if (!mode.equals("append")) {
            throw new SluiceException("the mode " + mode + " is not supported yet; only append is");
        }
    }
}
