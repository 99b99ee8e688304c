package io.sluice.cli;

import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.command.Units;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.rebalance.pack.Packer;
import io.sluice.rebalance.plan.Goal;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.plan.PlanText;
import io.sluice.rebalance.plan.Planning;
import io.sluice.rebalance.plan.Scope;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "plan",
        description = "Work out the moves, and write them to a file. It changes nothing in the cluster.",
        footer = "%nExample: sluice rebalance plan --table db.events --out plan.json")
final class RebalancePlanCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private ConnectionOptions connection;

    @Mixin
    private ReportOptions report;

    @Option(names = "--table", paramLabel = "DB.TABLE", description = "A Distributed table. May be repeated.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--database", paramLabel = "DB", description = "All its Distributed tables, instead.")
    private String database = "";

    @Option(names = "--only", description = "Leave out the co-sharded tables and view targets that must move too.")
    private boolean only;

    @Option(names = "--out", paramLabel = "FILE", description = "Without it the plan is only shown.")
    private @Nullable Path out;

    @Option(
            names = "--target-cv",
            paramLabel = "CV",
            description = "Of bytes per shard, relative to weight. Default: 0.02.")
    private double targetCv = Goal.USUAL_CV;

    @Option(names = "--drain", split = ",", paramLabel = "SHARD", description = "Empty these shards, counted from 1.")
    private List<Integer> drain = new ArrayList<>();

    @Option(
            names = "--planner",
            paramLabel = "NAME",
            converter = PackerName.class,
            description = "best-fit or greedy. Default: the better of both.")
    private @Nullable Packer planner;

    @Option(
            names = "--min-age",
            paramLabel = "TIME",
            converter = Units.Time.class,
            description = "Younger parts are not moved whole. Default: 10s.")
    private Duration minAge = Duration.ofSeconds(10);

    @Option(
            names = "--keep-free",
            paramLabel = "BYTES",
            converter = Units.Size.class,
            description = "On each shard's disks. Default: 1GiB, or a tenth of what is free.")
    private long keepFreeBytes = 1L << 30;

    @Option(
            names = "--accept-final-changes",
            description = "Move a folding table's rows even if FINAL then answers otherwise.")
    private boolean acceptsFinalChanges;

    @Option(
            names = "--limit",
            paramLabel = "BYTES",
            converter = Units.Size.class,
            description = "Per second, for the estimate of the time.")
    private long bytesPerSecond;

    static final class PackerName implements CommandLine.ITypeConverter<Packer> {
        @Override
        public Packer convert(String text) {
            return Stream.of(Packer.values())
                    .filter(packer -> packer.label().equalsIgnoreCase(text))
                    .findFirst()
                    .orElseThrow(() ->
                            new CommandLine.TypeConversionException("'" + text + "' is neither best-fit nor greedy"));
        }
    }

    @Override
    public void run() {
        if (tables.isEmpty() == database.isEmpty()) {
            throw new CommandLine.ParameterException(command.commandLine(), "give either --table or --database");
        }
        Goal goal = new Goal(
                tables,
                database,
                only,
                targetCv,
                drain,
                planner == null ? List.of(Packer.values()) : List.of(planner),
                minAge.toSeconds(),
                keepFreeBytes,
                acceptsFinalChanges);
        ClickHouse entry = Services.connect(connection);
        Plan plan = Planning.plan(Scope.find(entry, new Access(entry.account(), Duration.ZERO, false), goal));
        if (out != null) {
            plan.write(out);
        }
        report.print(
                plan,
                PlanText.of(plan, bytesPerSecond)
                        + (out == null ? "" : "\n\nTo carry it out: sluice rebalance apply " + out));
    }
}
