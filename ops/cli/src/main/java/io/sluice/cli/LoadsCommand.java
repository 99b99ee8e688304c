package io.sluice.cli;

import io.sluice.cli.local.Services;
import io.sluice.command.AccessOptions;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Loads;
import io.sluice.core.commit.Outcome;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.sql.TableName;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "loads",
        description = "See a table's loads, and settle one whose job died.",
        footer = "%nExample: sluice loads resume --table db.events 2026-03-01")
final class LoadsCommand {
    /** Which table's loads. */
    static final class Target {
        @Mixin
        ConnectionOptions connection;

        @Option(names = "--table", required = true, paramLabel = "DB.TABLE", description = "The table that was loaded.")
        String table;

        @Mixin
        AccessOptions access;

        Loads loads() {
            ClickHouse entry = Services.connect(connection);
            return Loads.of(entry, TableName.parse(table), access.access(entry), access.workDatabase);
        }
    }

    @Command(
            name = "list",
            footer = "%nExample: sluice loads list --table db.events",
            description = "List the unfinished loads, and the latest thousand others.")
    void list(@Mixin Target target, @Mixin ReportOptions report) {
        report.print(
                target.loads().list(),
                List.of("load id", "state", "route", "rows", "parts", "quiet for s"),
                load -> List.of(
                        load.id(),
                        load.state().name().toLowerCase(Locale.ROOT),
                        load.route(),
                        load.rows(),
                        load.parts(),
                        load.quietSeconds()));
    }

    @Command(
            name = "resume",
            footer = "%nExample: sluice loads resume --table db.events 2026-03-01",
            description = "Finish a committed load.")
    void resume(
            @Mixin Target target,
            @Option(
                            names = "--in-doubt",
                            paramLabel = "WHAT",
                            defaultValue = "unknown",
                            description = "arrived or missing, where an error has asked for it.")
                    Doubt doubt,
            @Parameters(paramLabel = "ID") String id) {
        Outcome outcome = target.loads().resume(id, doubt);
        System.out.printf(
                Locale.ROOT,
                "Load %s is done: %,d rows%n",
                id,
                outcome.decision().rows());
        outcome.warnings().forEach(warning -> System.out.println("warning: " + warning));
    }

    @Command(
            name = "abort",
            footer = "%nExample: sluice loads abort --table db.events 2026-03-01",
            description = "Delete the uploads of a load that has not committed.")
    void abort(@Mixin Target target, @Parameters(paramLabel = "ID") String id) {
        target.loads().abort(id);
        System.out.println("Load " + id + " is aborted; nothing was loaded");
    }
}
