package io.sluice.cli;

import io.sluice.cli.local.Services;
import io.sluice.cli.report.AnalysisReport;
import io.sluice.cli.report.PlanReport;
import io.sluice.command.ConnectionOptions;
import io.sluice.command.Units;
import io.sluice.core.sql.TableName;
import io.sluice.rebalance.plan.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "report",
        description =
                "Write one HTML file with charts of a dataset's funnel, retention and paths, or of a rebalance's plan.",
        footer =
                "%nExample: sluice report --table db.events --step \"event = 'view'\" --step \"event = 'order_pay'\" --start search --out report.html")
final class ReportCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private ConnectionOptions connection;

    @Option(names = "--out", required = true, paramLabel = "FILE")
    private Path out;

    @Option(names = "--plan", paramLabel = "FILE", description = "From `sluice rebalance plan`, in place of a table.")
    private @Nullable Path plan;

    @Option(
            names = "--table",
            paramLabel = "DB.TABLE",
            description = "A dataset, or TABLE_TENANT for a tenant's views.")
    private @Nullable String table;

    @Option(names = "--step", paramLabel = "CONDITION", description = "One for each step. Retention is of the first.")
    private List<String> steps = new ArrayList<>();

    @Option(
            names = "--window",
            paramLabel = "TIME",
            converter = Units.Time.class,
            description = "For the funnel. Default: 24h.")
    private Duration window = Duration.ofDays(1);

    @Option(
            names = "--unit",
            paramLabel = "UNIT",
            description = "For retention: hour, day, week or month. Default: day.")
    private String unit = "day";

    @Option(names = "--periods", paramLabel = "N", description = "For retention. Default: 7.")
    private int periods = 7;

    @Option(names = "--start", paramLabel = "EVENT", description = "Where paths start. Without it there are none.")
    private String start = "";

    @Option(names = "--filter", paramLabel = "CONDITION")
    private String filter = "";

    @Option(names = "--since", paramLabel = "TIME")
    private String since = "";

    @Option(names = "--until", paramLabel = "TIME")
    private String until = "";

    @Option(names = "--audience", paramLabel = "NAME")
    private String audience = "";

    @Override
    public void run() {
        if (plan != null && table == null) {
            PlanReport.of(Plan.read(plan)).write(out);
        } else if (plan == null && table != null && !steps.isEmpty() && !audience.contains(",")) {
            Map<String, String> common =
                    new TreeMap<>(Map.of("filter", filter, "since", since, "until", until, "audience", audience));
            common.values().removeIf(String::isBlank);
            new AnalysisReport(
                            Services.connect(connection),
                            TableName.parse(table),
                            steps,
                            window,
                            unit,
                            periods,
                            start,
                            common)
                    .page()
                    .write(out);
        } else {
            throw new ParameterException(
                    command.commandLine(),
                    "give either --plan, or --table with at least one --step and at most one audience");
        }
        System.out.println("Wrote " + out);
    }
}
