package io.sluice.cli;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.bridge.ShardStatus;
import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.command.Units;
import io.sluice.core.sql.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "dataset",
        description = "Have the sidecars hold a table, and create its analysis views.",
        footer =
                "%nExample: sluice dataset add --table db.events --user-column user_id --time-column ts --event-column event")
final class DatasetCommand {
    /** Which dataset. */
    static final class Target {
        @Mixin
        ConnectionOptions connection;

        @Option(
                names = "--table",
                required = true,
                paramLabel = "DB.TABLE",
                description = "A Distributed table, or a MergeTree table on one node.")
        String table;

        Datasets datasets() {
            return new Datasets(Services.connect(connection));
        }
    }

    @Command(
            name = "add",
            description = "Load a table into the sidecars and create <table>_funnel. Replaces an earlier definition.")
    void add(
            @Mixin Target target,
            @Mixin ReportOptions report,
            @Option(names = "--user-column", required = true, paramLabel = "COLUMN") String user,
            @Option(names = "--time-column", required = true, paramLabel = "COLUMN") String time,
            @Option(names = "--event-column", required = true, paramLabel = "COLUMN") String event,
            @Option(
                            names = "--columns",
                            split = ",",
                            paramLabel = "COLUMN",
                            description = "Further columns for conditions.")
                    @Nullable
                    List<String> columns) {
        Dataset dataset =
                Dataset.of(TableName.parse(target.table), user, time, event, columns == null ? List.of() : columns);
        print(target.datasets().add(dataset), report);
        report.note(
                "\nCreated the view " + dataset.funnelView() + "(steps = [...], window_seconds = ..., filter = ...)");
    }

    @Command(name = "list", description = "List the datasets.")
    void list(@Mixin ConnectionOptions connection, @Mixin ReportOptions report) {
        report.print(
                new Datasets(Services.connect(connection)).list(),
                List.of("table", "user", "time", "event", "columns"),
                dataset -> List.of(
                        dataset.table(),
                        dataset.userColumn(),
                        dataset.timeColumn(),
                        dataset.eventColumn(),
                        String.join(",", dataset.columns())));
    }

    @Command(name = "status", description = "Bring each shard's sidecar up to date, and show what it holds.")
    void status(@Mixin Target target, @Mixin ReportOptions report) {
        print(target.datasets().status(TableName.parse(target.table)), report);
    }

    @Command(name = "drop", description = "Drop the views and free the memory. The table stays.")
    void drop(@Mixin Target target) {
        target.datasets().drop(TableName.parse(target.table));
    }

    private static void print(List<ShardStatus> shards, ReportOptions report) {
        report.print(
                shards,
                List.of("node", "rows", "users", "memory"),
                shard -> List.of(shard.node(), shard.rows(), shard.users(), Units.bytes(shard.bytes())));
    }
}
