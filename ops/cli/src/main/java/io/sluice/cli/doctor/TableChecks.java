package io.sluice.cli.doctor;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.bridge.ViewSet;
import io.sluice.cli.doctor.Finding.Level;
import io.sluice.cli.doctor.Finding.Verdict;
import io.sluice.core.client.ResultRow;
import io.sluice.core.commit.Loads;
import io.sluice.core.plan.LoadSettings;
import io.sluice.core.plan.Planner;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Tokens;
import io.sluice.core.topology.Topology;
import io.sluice.rebalance.run.Runs;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** @param userColumn empty to take the dataset's */
public record TableChecks(LoadSettings settings, Topology topology, String userColumn) {
    private static final int SAMPLED_USERS = 1000;
    private static final int SAMPLE_SECONDS = 60;

    public List<Finding> run() {
        String table = settings.table().toString();
        return List.of(
                Finding.of(table, "route", Level.FAIL, "no load can work until that is mended", this::route),
                Finding.of(
                        table,
                        "users",
                        Level.WARN,
                        "check the column's name, or try when the cluster is less busy",
                        this::users),
                Finding.of(table, "unfinished", Level.WARN, "see `sluice loads list`", this::unfinished));
    }

    private Verdict route() {
        Planner planner = Planner.of(settings, "");
        return Verdict.unless(
                !planner.reason().isEmpty(),
                Level.WARN,
                planner.plan().load().route().label()
                        + (planner.reason().isEmpty() ? "" : ", because " + planner.reason()),
                "loads arrive exactly once, but cost the server most of an INSERT's CPU; remove that cause if you can");
    }

    private Verdict users() {
        if (topology.shards().size() == 1) {
            return Verdict.ok("all on the one shard");
        }
        Optional<String> column = Optional.of(userColumn)
                .filter(name -> !name.isEmpty())
                .or(() -> new Datasets(settings.entry())
                        .list().stream()
                                .map(ViewSet::dataset)
                                .filter(dataset -> dataset.table().equals(settings.table()))
                                .map(Dataset::userColumn)
                                .findFirst());
        if (column.isEmpty()) {
            return Verdict.ok("not checked; give --user-column");
        }
        ResultRow counts = settings.entry()
                .with("max_execution_time", SAMPLE_SECONDS)
                .with("optimize_skip_unused_shards", 0)
                .with("optimize_distributed_group_by_sharding_key", 0)
                .query(
                        "SELECT count(), countIf(shards > 1) FROM (SELECT uniqExact(_shard_num) AS shards FROM %1$s WHERE %2$s GLOBAL IN (SELECT DISTINCT %2$s FROM %1$s LIMIT %3$d) GROUP BY %2$s)"
                                .formatted(settings.table().sql(), Sql.identifier(column.get()), SAMPLED_USERS))
                .getFirst();
        String detail = "%d of %d sampled lie on several shards, and the sharding key is %s"
                .formatted(
                        counts.number(1),
                        counts.number(0),
                        topology.shardingKey().isEmpty() ? "missing" : topology.shardingKey());
        boolean byUser = Tokens.of(topology.shardingKey()).names().equals(Set.of(column.get()))
                && !topology.shardingKey().contains("rand");
        return Verdict.unless(
                !byUser || counts.number(1) > 0,
                Level.WARN,
                detail,
                "analyses stay right, but each sidecar reads every shard; "
                        + (byUser ? "" : "shard by " + column.get() + " alone, and ") + "run `sluice rebalance`");
    }

    private Verdict unfinished() {
        List<String> open = Stream.concat(
                        Loads.of(settings.entry(), settings.table(), settings.access(), settings.workDatabase())
                                .list()
                                .stream()
                                .filter(load -> load.state() != Loads.State.DONE && load.state() != Loads.State.ABORTED)
                                .map(load -> "the load %s, quiet for %d s".formatted(load.id(), load.quietSeconds())),
                        new Runs(settings.entry(), settings.access(), settings.workDatabase())
                                .list(Optional.of(settings.table())).stream()
                                        .filter(run -> run.state() != Runs.State.ENDED)
                                        .map(run -> "a rebalance, quiet for %d s".formatted(run.quietSeconds())))
                .toList();
        return Verdict.unless(
                !open.isEmpty(),
                Level.WARN,
                open.isEmpty() ? "no load or rebalance" : String.join("; ", open),
                "if its process is dead, use `sluice loads resume` or `abort`, or `sluice rebalance resume`");
    }
}
