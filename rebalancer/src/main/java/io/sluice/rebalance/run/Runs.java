package io.sluice.rebalance.run;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.commit.Keepers;
import io.sluice.core.commit.RebalanceJournal;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.LoadLog;
import io.sluice.core.topology.Discovery;
import io.sluice.core.topology.Distribution;
import io.sluice.core.topology.Shard;
import io.sluice.core.topology.Topology;
import io.sluice.rebalance.plan.Scope;
import io.sluice.rebalance.plan.Site;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Finds the cluster's rebalances in its journal, and begins one if no other has its tables. */
public record Runs(ClickHouse entry, Access access, String workDatabase) {
    public enum State {
        RUNNING,
        /** With no rows in transit. */
        STOPPED,
        /** Or halted with a move open; rows may be in transit. */
        CUT_OFF,
        ENDED
    }

    /** @param detail why it stopped, or how it ended */
    public record Summary(
            String run,
            List<String> tables,
            State state,
            RebalanceJournal.Progress progress,
            long quietSeconds,
            String detail,
            List<String> warnings) {}

    record Found(List<Shard> shards, RebalanceJournal journal, RebalanceJournal.Run run) {
        /** Every node that may hold one of its moves. */
        List<Site> sites() {
            Map<String, Site> live = new HashMap<>();
            IntStream.range(0, shards.size())
                    .forEach(i -> shards.get(i)
                            .live()
                            .forEach(node -> live.put(node.identity(), new Site(i, shards.get(i), node))));
            return run.nodes().stream()
                    .map(identity -> Optional.ofNullable(live.get(identity))
                            .orElseThrow(() -> new SluiceException("the node " + identity
                                    + " may hold rows of the rebalance, and is down or no longer in the cluster")))
                    .toList();
        }
    }

    /** The runs that have not ended and the latest that have, oldest first. */
    public List<Summary> list(Optional<TableName> table) {
        return find(table).stream().map(found -> summary(found.run)).toList();
    }

    Found unfinished(Optional<TableName> table) {
        List<Found> open =
                find(table).stream().filter(found -> found.run.end() == null).toList();
        if (open.size() != 1) {
            throw new SluiceException(
                    open.isEmpty()
                            ? "there is no unfinished rebalance"
                                    + table.map(name -> " of " + name).orElse("")
                            : "the rebalances of "
                                    + open.stream()
                                            .map(found -> found.run.header().tables())
                                            .toList() + " are unfinished; choose one with --table");
        }
        return open.getFirst();
    }

    Found begin(Scope scope, String orders) {
        List<Shard> shards = scope.sites().stream().map(Site::shard).toList();
        RebalanceJournal journal = journal(shards);
        RebalanceJournal.Header header =
                new RebalanceJournal.Header(scope.cluster(), scope.tables(), scope.withFeeders(), orders);
        String token = Names.newToken();
        refuseRivals(journal.runs(), token, header);
        journal.write(token, 0, RebalanceJournal.Event.BEGUN, header);
        List<RebalanceJournal.Run> runs = journal.runs();
        try {
            refuseRivals(runs, token, header);
        } catch (SluiceException e) {
            journal.write(token, 0, RebalanceJournal.Event.ENDED, "refused");
            throw e;
        }
        Parallel.forEach(
                shards.stream()
                        .flatMap(shard -> shard.live().stream())
                        .filter(node -> !journal.keepers().nodes().contains(Optional.of(node)))
                        .toList(),
                node -> RebalanceJournal.announce(
                        new LoadLog(node.connect(access.account()), workDatabase), token, header));
        return new Found(
                shards,
                journal,
                runs.stream()
                        .filter(run -> run.token().equals(token))
                        .findFirst()
                        .orElseThrow());
    }

    private static void refuseRivals(List<RebalanceJournal.Run> runs, String token, RebalanceJournal.Header header) {
        for (RebalanceJournal.Run run : runs) {
            if (run.end() == null
                    && !run.token().equals(token)
                    && !Collections.disjoint(run.header().tables(), header.tables())) {
                throw new SluiceException("another rebalance of " + run.header().tables()
                        + (Driver.isAlive(run)
                                ? " is running"
                                : " is unfinished; run `sluice rebalance resume` or `rollback` first"));
            }
        }
    }

    private List<Found> find(Optional<TableName> table) {
        Optional<Distribution> named = table.flatMap(name -> Distribution.all(entry).stream()
                .filter(own -> own.name().equals(name))
                .findFirst());
        Optional<TableName> local = named.map(Distribution::local).or(() -> table);
        Set<String> clusters = new TreeSet<>(RebalanceJournal.clusters(new LoadLog(entry, workDatabase)));
        clusters.retainAll(entry.values("SELECT DISTINCT cluster FROM system.clusters"));
        named.ifPresent(own -> clusters.add(own.cluster()));
        return clusters.stream()
                .flatMap(cluster -> {
                    List<Shard> shards = Topology.reach(entry, Discovery.cluster(entry, cluster));
                    RebalanceJournal journal = journal(shards);
                    return journal.runs().stream()
                            .filter(run -> run.header().cluster().equals(cluster))
                            .map(run -> new Found(shards, journal, run));
                })
                .filter(found ->
                        local.map(found.run.header().tables()::contains).orElse(true))
                .toList();
    }

    private RebalanceJournal journal(List<Shard> shards) {
        return new RebalanceJournal(Keepers.of(shards, access, workDatabase, true));
    }

    private static Summary summary(RebalanceJournal.Run run) {
        RebalanceJournal.Stop stop = run.stop();
        String end = run.end();
        return new Summary(
                run.token(),
                run.header().tables().stream().map(TableName::toString).toList(),
                end != null
                        ? State.ENDED
                        : Driver.isAlive(run)
                                ? State.RUNNING
                                : stop != null && stop.settled() ? State.STOPPED : State.CUT_OFF,
                run.progress(),
                run.quietSeconds(),
                end != null ? end : stop != null ? stop.reason() : "",
                run.warnings());
    }
}
