package io.sluice.core.plan;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.commit.Journal;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.Route;
import io.sluice.core.table.Flow;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * A load as it would go now. Making one changes nothing.
 *
 * @param reason why the route is not that of parts, or empty
 * @param tables the local table of each of the load's nodes
 */
public record Planner(LoadPlan plan, String reason, Journal journal, List<TableDefinition> tables) {
    /** @param obstacle a reason against the parts route that is already known, or empty */
    public static Planner of(LoadSettings settings, String obstacle) {
        return settings.access().retry().call(() -> once(settings, obstacle));
    }

    private static Planner once(LoadSettings settings, String obstacle) {
        Access access = settings.access();
        Topology topology = Topology.reach(settings.entry(), settings.table());
        boolean wantsParts = obstacle.isEmpty() && settings.route().orElse(Route.PARTS) == Route.PARTS;
        Map<Node, String> unusable = new ConcurrentHashMap<>();
        Parallel.forEach(wantsParts ? topology.nodes() : List.<Node>of(), node -> {
            try {
                access.checkReceiver(node);
            } catch (SluiceException e) {
                unusable.put(node, e.getMessage());
            }
        });
        List<List<Replicas.Choice>> shards = Parallel.map(
                topology.shards(),
                shard ->
                        new Replicas(access, topology.localTable()).choose(shard, node -> !unusable.containsKey(node)));
        List<Replicas.Choice> chosen = shards.stream().flatMap(List::stream).toList();
        TableDefinition table = chosen.get(0).flow().table();
        chosen.forEach(choice -> check(settings, topology, table, choice.flow()));

        ClickHouse first = chosen.get(0).node().connect(access.account());
        RowRules rules = RowRules.of(first, topology.table(), table);
        RowKeys keys = RowKeys.plan(first, topology, table, rules);
        String reason = !wantsParts
                ? (obstacle.isEmpty() ? "it was asked for" : obstacle)
                : Parallel.map(
                                chosen,
                                choice -> Optional.ofNullable(unusable.get(choice.node()))
                                        .or(() -> PartSupport.obstacle(
                                                choice.node().connect(access.account()),
                                                choice.flow().table(),
                                                keys)))
                        .stream()
                        .flatMap(Optional::stream)
                        .findFirst()
                        .orElse("");
        if (!reason.isEmpty() && settings.route().equals(Optional.of(Route.PARTS))) {
            throw new SluiceException("the parts route cannot be used: " + reason);
        }

        String run = Names.newToken();
        boolean named = !settings.loadId().isEmpty();
        Load load = new Load(
                named ? settings.loadId() : run,
                run,
                topology.localTable(),
                reason.isEmpty() ? Route.PARTS : Route.INSERT,
                settings.mode(),
                settings.workDatabase(),
                IntStream.range(0, shards.size())
                        .boxed()
                        .flatMap(shard -> shards.get(shard).stream().map(choice -> choice.member(shard)))
                        .toList(),
                chosen.get(0).flow().tables().stream()
                        .anyMatch(own -> own.clause().folds()));
        return new Planner(
                new LoadPlan(
                        load,
                        PartSupport.layout(first, table),
                        rules,
                        keys,
                        Replacing.of(chosen.stream().map(Replicas.Choice::flow).toList(), keys),
                        settings.names(),
                        table.serverZone(),
                        PartSupport.sharesOffsets(table)),
                reason,
                Journal.of(
                        topology,
                        access,
                        settings.workDatabase(),
                        named || settings.mode().overwrites()),
                chosen.stream().map(choice -> choice.flow().table()).toList());
    }

    /** Refuses what neither route can load rightly. */
    private static void check(LoadSettings settings, Topology topology, TableDefinition first, Flow flow) {
        TableDefinition table = flow.table();
        if (!table.clause().isMergeTree()) {
            throw new SluiceException(table.name() + " has the engine " + table.engine()
                    + "; only the MergeTree family can be loaded exactly once");
        }
        if (!table.structure().equals(first.structure())
                || !table.elements("CONSTRAINT")
                        .toString()
                        .equals(first.elements("CONSTRAINT").toString())) {
            throw new SluiceException(
                    table.name() + " has other columns, keys, constraints or another server time zone on "
                            + table.nodeIdentity() + " than on " + first.nodeIdentity());
        }
        if (table.clause().tokens().keyword("UNIQUE") >= 0
                || table.clause()
                        .setting("table_readonly")
                        .filter(Set.of("1", "true")::contains)
                        .isPresent()) {
            throw new SluiceException(
                    table.name() + " has a unique key or is read-only, so it takes no finished parts");
        }
        if (!topology.cluster().isEmpty() && !topology.table().views().isEmpty()) {
            throw new SluiceException(
                    "the materialized views " + topology.table().views()
                            + " read the Distributed table itself, where their rows cannot be added exactly once; have them read "
                            + table.name());
        }
        if (settings.mode() == Mode.OVERWRITE && !flow.views().isEmpty()) {
            throw new SluiceException(
                    table.name() + " feeds the materialized views " + table.views()
                            + ", which hold rows from the old partitions; say what happens to those with --view-rows keep or --view-rows replace");
        }
    }
}
