package io.sluice.rebalance.plan;

import static java.util.stream.Collectors.toMap;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.commit.Access;
import io.sluice.core.plan.Replicas;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.Disk;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Distribution;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Shard;
import io.sluice.core.topology.Topology;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** A goal's cluster and tables, checked to be fit for moves. */
public record Scope(
        Goal goal, Access access, String cluster, List<Site> sites, List<Subject> subjects, List<String> notes) {
    public static Scope find(ClickHouse entry, Access access, Goal goal) {
        List<Distribution> all = Distribution.all(entry);
        List<Distribution> named = Selection.named(entry, goal, all);
        Topology topology = Topology.reach(entry, named.getFirst().name());
        Selection selection = new Selection(topology.nodes().getFirst().connect(access.account()), topology, all);
        selection.choose(named, goal);
        List<Subject> subjects = selection.subjects();
        List<Site> sites = Parallel.map(
                IntStream.range(0, topology.shards().size()).boxed().toList(),
                index -> site(access, index, topology.shards().get(index), subjects));
        Scope scope = new Scope(goal, access, topology.cluster(), sites, subjects, selection.notes());
        scope.checkDrain();
        subjects.forEach(scope::checkDistinctShards);
        return scope;
    }

    public ClickHouse connect(Site site) {
        return site.node()
                .connect(access.account())
                .with("use_query_cache", 0)
                .with("session_timezone", "")
                .with("final", 0);
    }

    public List<TableName> tables() {
        return subjects.stream().map(Subject::name).toList();
    }

    /** The same without the tables that have appeared since a plan was made. */
    public Scope keeping(Collection<TableName> tables) {
        return new Scope(
                goal,
                access,
                cluster,
                sites,
                subjects.stream().filter(own -> tables.contains(own.name())).toList(),
                notes);
    }

    /** The tables, and those whose views feed them, since an overwrite of either replaces their partitions. */
    public List<TableName> withFeeders() {
        List<ResultRow> feeds = connect(sites.getFirst()).query("""
                SELECT s.database, s.name, v.target_database, v.target_table
                FROM (SELECT database, name, arrayJoin(arrayZip(dependencies_database, dependencies_table)) AS view FROM system.tables) AS s
                JOIN (SELECT database, name, target_database, target_table FROM system.tables WHERE engine = 'MaterializedView') AS v
                    ON s.view.1 = v.database AND s.view.2 = v.name""");
        List<TableName> found = new ArrayList<>(tables());
        for (int i = 0; i < found.size(); i++) {
            for (ResultRow feed : feeds) {
                TableName source = new TableName(feed.text(0), feed.text(1));
                if (found.get(i).equals(new TableName(feed.text(2), feed.text(3))) && !found.contains(source)) {
                    found.add(source);
                }
            }
        }
        return found;
    }

    /** How much the shard may be sent: what its fullest replica has free, less what is to stay free. */
    public long room(Site site) {
        long free = site.shard().live().stream()
                .map(node -> node.connect(access.account()))
                .mapToLong(node ->
                        Long.parseLong(node.value("SELECT sum(unreserved_space) FROM system.disks WHERE has(%s, name)"
                                .formatted(Sql.literals(subjects.stream()
                                        .map(Subject::definition)
                                        .collect(toMap(
                                                TableDefinition::storagePolicy, table -> table, (first, _) -> first))
                                        .values()
                                        .stream()
                                        .flatMap(table ->
                                                Disk.all(node, TableDefinition.read(node, table.name())).stream())
                                        .map(Disk::name)
                                        .toList())))))
                .min()
                .orElseThrow();
        return Math.max(0, free - Math.max(goal.keepFreeBytes(), free / 10));
    }

    boolean drains(Site site) {
        return goal.drain().contains(site.index() + 1);
    }

    private static Site site(Access access, int index, Shard shard, List<Subject> subjects) {
        List<Node> able = new ArrayList<>(shard.live());
        for (Subject subject : subjects) {
            TableDefinition model = subject.definition();
            for (Node node : shard.live()) {
                TableDefinition own = node.read(access.account(), subject.name());
                if (!own.schema().equals(model.schema())) {
                    throw new SluiceException(subject.name() + " has another schema on " + node.identity() + " than on "
                            + model.nodeIdentity()
                            + "; make their columns, keys, indexes, TTL and time zones the same");
                }
                if (shard.replicas().size() > 1 && !own.clause().isReplicated()) {
                    throw new SluiceException(subject.name() + " is not Replicated on " + node.identity()
                            + ", so the other replicas of shard " + (index + 1) + " would not follow a move");
                }
                if (own.engine().startsWith("Shared")) {
                    throw new SluiceException(subject.name() + " is on shared storage, which needs no rebalancing");
                }
            }
            if (shard.replicas().size() > 1) {
                List<Node> healthy = new Replicas(access, subject.name()).healthy(shard.live());
                able = healthy.stream().filter(able::contains).toList();
            }
        }
        if (able.size() < Math.min(2, shard.replicas().size())) {
            throw new SluiceException("shard " + (index + 1)
                    + " has fewer than two healthy replicas, so moved rows would not get a second copy");
        }
        return new Site(index, shard, able.getFirst());
    }

    private void checkDistinctShards(Subject subject) {
        if (subject.definition().clause().isReplicated()) {
            List<String> paths = Parallel.map(
                    sites,
                    site -> connect(site)
                            .value("SELECT concat(any(zookeeper_name), any(zookeeper_path)) FROM system.replicas WHERE "
                                    + subject.name().matches("table")));
            if (Set.copyOf(paths).size() < paths.size()) {
                throw new SluiceException(
                        "shards of " + subject.name() + " share a Keeper path, so they hold the same rows");
            }
        }
    }

    private void checkDrain() {
        for (int shard : goal.drain()) {
            if (shard < 1 || shard > sites.size()) {
                throw new SluiceException("the cluster " + cluster + " has shards 1 to " + sites.size()
                        + ", and no shard " + shard + " to drain");
            }
            Optional<Subject> keyed = subjects.stream().filter(Subject::isKeyed).findFirst();
            if (keyed.isPresent() && sites.get(shard - 1).shard().weight() > 0) {
                throw new SluiceException(keyed.get().name() + " is sharded by a key, which still gives rows to shard "
                        + shard + "; to drain it, first give it the weight 0 in the cluster's configuration");
            }
        }
        if (sites.stream().allMatch(site -> drains(site) || site.shard().weight() == 0)) {
            throw new SluiceException("no shard is left to take the rows");
        }
    }
}
