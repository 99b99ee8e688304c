package io.sluice.cli;

import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.commit.Loads;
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

        Loads loads() {
            return new Loads(Services.connect(connection), TableName.parse(table));
        }
    }

    @Command(name = "list", description = "List the loads and their states.")
    void list(@Mixin Target target, @Mixin ReportOptions report) {
        report.print(
                target.loads().list(),
                List.of("load id", "state", "rows", "parts"),
                load -> List.of(load.id(), load.state().name().toLowerCase(Locale.ROOT), load.rows(), load.parts()));
    }

    @Command(name = "resume", description = "Attach the rest of a committed load.")
    void resume(@Mixin Target target, @Parameters(paramLabel = "ID") String id) {
        System.out.printf(
                Locale.ROOT,
                "Load %s is done: %,d rows%n",
                id,
                target.loads().resume(id).rows());
    }

    @Command(name = "abort", description = "Delete the uploads of a load that has not committed.")
    void abort(@Mixin Target target, @Parameters(paramLabel = "ID") String id) {
        target.loads().abort(id);
        System.out.println("Load " + id + " is aborted; nothing was loaded");
    }
}
