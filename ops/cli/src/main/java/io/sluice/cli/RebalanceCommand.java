package io.sluice.cli;

import static java.util.stream.Collectors.joining;

import io.sluice.cli.local.Services;
import io.sluice.command.AccessOptions;
import io.sluice.command.ConnectionOptions;
import io.sluice.command.ProgressLine;
import io.sluice.command.Timing;
import io.sluice.command.Units;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.RebalanceJournal;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.sql.TableName;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.run.Overrides;
import io.sluice.rebalance.run.Pace;
import io.sluice.rebalance.run.Rebalancer;
import io.sluice.rebalance.run.Runs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rebalance",
        description = "Even out a live cluster's shards, or put each row on its key's shard.",
        footer =
                "%nExample: sluice rebalance plan --table db.events --out plan.json && sluice rebalance apply plan.json",
        subcommands = RebalancePlanCommand.class)
final class RebalanceCommand {
    /** Where the cluster is. */
    static final class Target {
        @Mixin
        ConnectionOptions connection;

        @Mixin
        AccessOptions access;

        Rebalancer rebalancer() {
            ClickHouse entry = Services.connect(connection);
            return new Rebalancer(entry, access.access(entry), access.workDatabase);
        }
    }

    /** What is left out stays as the run had it. */
    static final class PaceOptions {
        @Option(
                names = "--limit",
                paramLabel = "BYTES",
                converter = Units.Size.class,
                description = "Per second, over all moves. Default: none.")
        @Nullable
        Long bytesPerSecond;

        @Option(
                names = "--moves-per-node",
                paramLabel = "N",
                description = "How many a node sends, and receives, at once. Default: 2.")
        @Nullable
        Integer movesPerNode;

        @Option(
                names = "--mutation-skew",
                paramLabel = "TIME",
                converter = Units.Time.class,
                description = "How long a mutation that one shard has may take to reach another. Default: 10m.")
        @Nullable
        Duration mutationSkew;

        Pace change(Pace pace) {
            return new Pace(
                    bytesPerSecond == null ? pace.bytesPerSecond() : bytesPerSecond,
                    movesPerNode == null ? pace.movesPerNode() : movesPerNode,
                    mutationSkew == null ? pace.mutationSkewSeconds() : mutationSkew.toSeconds());
        }
    }

    static final class Which {
        @Option(
                names = "--table",
                paramLabel = "DB.TABLE",
                description = "Needed only if several tables are being rebalanced.")
        @Nullable
        String table;

        Optional<TableName> name() {
            return Optional.ofNullable(table).map(TableName::parse);
        }
    }

    static final class OverrideOptions {
        @Option(
                names = "--force",
                description = "Attach rows that have halted in transit, whatever has happened to their table.")
        boolean force;

        @Option(
                names = "--in-doubt",
                paramLabel = "WHAT",
                description = "arrived or missing, where an error has asked for it.")
        Doubt doubt = Doubt.UNKNOWN;

        Overrides overrides() {
            return new Overrides(force, doubt);
        }
    }

    @Command(
            name = "apply",
            description = "Carry out a plan. Ctrl-C stops it cleanly.",
            footer = "%nExample: sluice rebalance apply plan.json --limit 200MB")
    void apply(
            @Mixin Target target,
            @Mixin PaceOptions pace,
            @Mixin ReportOptions report,
            @Parameters(paramLabel = "PLAN") Path file) {
        Plan plan = Plan.read(file);
        drive(target, report, "Done", rebalancer -> rebalancer.apply(plan, pace.change(Pace.DEFAULT)));
    }

    @Command(
            name = "resume",
            description = "Finish a run that was stopped or cut off.",
            footer = "%nExample: sluice rebalance resume")
    void resume(
            @Mixin Target target,
            @Mixin Which which,
            @Mixin PaceOptions pace,
            @Mixin OverrideOptions word,
            @Mixin ReportOptions report) {
        drive(target, report, "Done", rebalancer -> rebalancer.resume(which.name(), pace::change, word.overrides()));
    }

    @Command(
            name = "rollback",
            description = "Undo the moves that are not yet attached, and end the run.",
            footer = "%nExample: sluice rebalance rollback")
    void rollback(@Mixin Target target, @Mixin Which which, @Mixin OverrideOptions word, @Mixin ReportOptions report) {
        drive(
                target,
                report,
                "Rolled back, but for what was finished",
                rebalancer -> rebalancer.rollback(which.name(), word.overrides()));
    }

    @Command(
            name = "status",
            description = "Show the unfinished runs, and the latest others.",
            footer = "%nExample: sluice rebalance status")
    void status(@Mixin Target target, @Mixin Which which, @Mixin ReportOptions report) {
        ClickHouse entry = Services.connect(target.connection);
        List<Runs.Summary> runs =
                new Runs(entry, target.access.access(entry), target.access.workDatabase).list(which.name());
        report.print(
                runs,
                runs.isEmpty()
                        ? "There has been no rebalance."
                        : runs.stream().map(RebalanceCommand::describe).collect(joining("\n")));
    }

    private static String describe(Runs.Summary run) {
        String state = switch (run.state()) {
            case RUNNING -> "running";
            case STOPPED -> "stopped with no rows in transit; resume it, or roll it back";
            case CUT_OFF -> "cut off, perhaps with rows in transit or merges held; resume it, or roll it back";
            case ENDED -> "ended";
        };
        return Stream.concat(
                        Stream.of(
                                String.join(", ", run.tables()) + ": " + state
                                        + (run.detail().isEmpty() ? "" : " (" + run.detail() + ")"),
                                "  "
                                        + ProgressLine.bar(
                                                run.progress().bytes(),
                                                run.progress().plannedBytes()) + ", " + moves(run.progress())
                                        + "; last heard " + Units.time(Duration.ofSeconds(run.quietSeconds()))
                                        + " ago"),
                        run.warnings().stream().map(warning -> "  warning: " + warning))
                .collect(joining("\n"));
    }

    private static String moves(RebalanceJournal.Progress progress) {
        return String.format(
                Locale.ROOT,
                "%,d moves, readers' longest gap %.0f ms",
                progress.moves(),
                progress.longestGapMicros() / 1000.0);
    }

    private static void drive(
            Target target, ReportOptions report, String outcome, Function<Rebalancer, Rebalancer.Result> work) {
        Rebalancer rebalancer = target.rebalancer();
        CompletableFuture<String> ended = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!ended.isDone()) {
                System.err.println("\nStopping: moves that are being cut over end, and the others are undone");
                rebalancer.stop();
                System.err.print(ended.join());
            }
        }));
        Supplier<Timing> clock = Timing.start();
        try {
            Rebalancer.Result result = withProgress(rebalancer, work);
            report.print(
                    result.progress(),
                    "%s: %s in %s; this took %s"
                            .formatted(
                                    outcome,
                                    Units.bytes(result.progress().bytes()),
                                    moves(result.progress()),
                                    Units.time(Duration.ofSeconds(
                                            Math.round(clock.get().wallSeconds())))));
            result.notes().forEach(note -> System.err.println("Note: " + note));
        } catch (Rebalancer.Stopped e) {
            // The JVM ends with the hook, so that must say it.
            ended.complete(e.getMessage() + "\n");
        } finally {
            ended.complete("");
        }
    }

    private static Rebalancer.Result withProgress(Rebalancer rebalancer, Function<Rebalancer, Rebalancer.Result> work) {
        try (ProgressLine line = new ProgressLine()) {
            if (Boolean.getBoolean("sluice.terminal.err")) {
                line.start(() -> ProgressLine.bar(
                                rebalancer.progress().bytes(),
                                rebalancer.progress().plannedBytes())
                        + rebalancer
                                .timeLeft()
                                .map(left -> ", about " + Units.time(left) + " left")
                                .orElse(""));
            }
            return work.apply(rebalancer);
        }
    }
}
