package io.sluice.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.bridge.ShardStatus;
import io.sluice.bridge.ViewSet;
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

        TableName name() {
            return TableName.parse(table);
        }
    }

    /** What it holds. An option that is left out changes nothing. */
    static final class Content {
        @Option(
                names = "--columns",
                split = ",",
                paramLabel = "COLUMN",
                description = "Further columns, Map keys such as props['ab'], and JSON paths.")
        @Nullable
        List<String> columns;

        @Option(
                names = "--dictionaries",
                split = ",",
                paramLabel = "DB.NAME",
                description = "Those that dictGet may read.")
        @Nullable
        List<String> dictionaries;

        @Option(
                names = "--resident-days",
                paramLabel = "N",
                description = "Keep only so many days before today in memory, and stream older rows. 0 keeps all.")
        @Nullable
        Integer days;

        @Option(
                names = "--audiences",
                paramLabel = "DB",
                description = "The database whose audiences the views take. Empty for none.")
        @Nullable
        String audiences;

        @Option(names = "--dry-run", description = "Only estimate the memory.")
        boolean dryRun;

        void install(Datasets datasets, Dataset base, ReportOptions report) {
            Dataset dataset = base.with(
                            names(columns, base.columns()),
                            names(dictionaries, base.dictionaries()),
                            requireNonNullElse(days, base.residentDays()))
                    .withAudiences(requireNonNullElse(audiences, base.audiences()));
            List<ShardStatus> estimate = datasets.estimate(dataset);
            if (dryRun) {
                print(estimate, report);
                return;
            }
            estimate.forEach(node -> report.note("%s: about %s, of a budget of %s"
                    .formatted(node.node(), Units.bytes(node.bytes()), Units.bytes(node.budgetBytes()))));
            print(datasets.add(dataset), report);
            printViews(datasets.require(dataset.table()), report);
        }

        private static List<String> names(@Nullable List<String> given, List<String> otherwise) {
            return given == null
                    ? otherwise
                    : given.stream()
                            .map(String::strip)
                            .filter(name -> !name.isEmpty())
                            .toList();
        }
    }

    @Command(
            name = "add",
            footer =
                    "%nExample: sluice dataset add --table db.events --user-column user_id --time-column ts --event-column event --columns amount",
            description = "Load a table into the sidecars and create its views. Replaces an earlier definition.")
    void add(
            @Mixin Target target,
            @Mixin Content content,
            @Mixin ReportOptions report,
            @Option(names = "--user-column", required = true, paramLabel = "COLUMN") String user,
            @Option(names = "--time-column", required = true, paramLabel = "COLUMN") String time,
            @Option(names = "--event-column", required = true, paramLabel = "COLUMN") String event) {
        content.install(target.datasets(), Dataset.of(target.name(), user, time, event, List.of()), report);
    }

    @Command(
            name = "alter",
            footer = "%nExample: sluice dataset alter --table db.events --columns amount,platform",
            description = "Replace a dataset's columns, dictionaries or days, load it again and make its views anew.")
    void alter(@Mixin Target target, @Mixin Content content, @Mixin ReportOptions report) {
        content.install(
                target.datasets(), target.datasets().require(target.name()).dataset(), report);
    }

    @Command(
            name = "tenant",
            footer = "%nExample: sluice dataset tenant --table db.events --name acme --filter 'app_id = 3'",
            description = "Create the views <table>_<name>_*, which see only the rows that meet a filter.")
    void tenant(
            @Mixin Target target,
            @Mixin ReportOptions report,
            @Option(names = "--name", required = true, paramLabel = "NAME", description = "Letters and digits.")
                    String name,
            @Option(names = "--filter", required = true, paramLabel = "CONDITION") String filter) {
        printViews(target.datasets().addTenant(target.name(), name, filter), report);
    }

    @Command(
            name = "list",
            footer = "%nExample: sluice dataset list",
            description = "List the datasets and their tenants.")
    void list(@Mixin ConnectionOptions connection, @Mixin ReportOptions report) {
        report.print(
                new Datasets(Services.connect(connection)).list(),
                List.of("table", "user", "time", "event", "columns", "tenant", "filter"),
                views -> List.of(
                        views.dataset().table(),
                        views.dataset().userColumn(),
                        views.dataset().timeColumn(),
                        views.dataset().eventColumn(),
                        String.join(",", views.dataset().columns()),
                        views.tenant(),
                        views.filter()));
    }

    @Command(
            name = "status",
            footer = "%nExample: sluice dataset status --table db.events",
            description = "Show what each node's sidecar holds.")
    void status(
            @Mixin Target target,
            @Mixin ReportOptions report,
            @Option(names = "--load", description = "Bring the sidecars up to date first.") boolean load) {
        print(target.datasets().status(target.name(), load), report);
    }

    @Command(
            name = "drop",
            footer = "%nExample: sluice dataset drop --table db.events",
            description = "Drop the views and free the memory. The table stays.")
    void drop(
            @Mixin Target target,
            @Option(names = "--tenant", paramLabel = "NAME", description = "Drop only this tenant's views.") @Nullable
                    String tenant) {
        if (tenant == null) {
            target.datasets().drop(target.name());
        } else {
            target.datasets().dropTenant(target.name(), tenant);
        }
    }

    private static void print(List<ShardStatus> shards, ReportOptions report) {
        report.print(
                shards,
                List.of("node", "rows", "users", "memory", "budget", "warm", "engine", "rows from"),
                shard -> List.of(
                        shard.node(),
                        shard.rows(),
                        shard.users(),
                        Units.bytes(shard.bytes()),
                        Units.bytes(shard.budgetBytes()),
                        shard.warm(),
                        shard.engine(),
                        shard.exchanging() ? "all shards" : "its shard"));
    }

    private static void printViews(ViewSet views, ReportOptions report) {
        report.note(views.names().stream()
                .map(TableName::toString)
                .collect(joining("\n  ", "\nCreated the views\n  ", "")));
    }
}
