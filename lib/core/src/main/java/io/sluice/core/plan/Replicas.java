package io.sluice.core.plan;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.commit.Access;
import io.sluice.core.protocol.Load;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.Flow;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Shard;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Chooses the nodes of each shard that are written to. */
public record Replicas(Access access, TableName table) {
    /** A replica that is further behind is taken only if no other is healthy. */
    private static final long MAX_DELAY_SECONDS = 300;

    /** A node to write to, with its table, and the healthy replicas that will fetch from it. */
    record Choice(Node node, Flow flow, List<Node> peers, boolean hasReplicas) {
        Load.Member member(int shard) {
            List<TableName> replicated = flow.tables().stream()
                    .filter(own -> hasReplicas && own.clause().isReplicated())
                    .map(TableDefinition::name)
                    .toList();
            return new Load.Member(node, shard, flow.version(), peers, replicated);
        }
    }

    /** @param preferred tells the nodes that the best route can use */
    List<Choice> choose(Shard shard, Predicate<Node> preferred) {
        List<Node> live = shard.live();
        Flow first = flow(live.get(0));
        if (first.table().clause().isReplicated()) {
            List<Node> healthy = healthy(live);
            Node chosen = healthy.stream().filter(preferred).findFirst().orElse(healthy.get(0));
            return List.of(new Choice(
                    chosen,
                    flow(chosen),
                    healthy.stream().filter(node -> !node.equals(chosen)).toList(),
                    shard.replicas().size() > 1));
        }
        if (shard.internalReplication()) {
            return List.of(new Choice(live.get(0), first, List.of(), false));
        }
        // Nothing copies these rows, so a Distributed INSERT writes them to every replica.
        if (live.size() < shard.replicas().size()) {
            throw new SluiceException("a replica of " + live.get(0).identity() + " is down, and " + table
                    + " is not Replicated, so it would miss the rows");
        }
        return Parallel.map(
                live, node -> new Choice(node, node.equals(live.get(0)) ? first : flow(node), List.of(), false));
    }

    /** Of a Replicated table's live replicas those that can write, the ones that are up to date first. */
    public List<Node> healthy(List<Node> live) {
        List<ResultRow> states = Parallel.map(
                live,
                node -> node.connect(access.account())
                        .query(
                                "SELECT max(is_readonly OR is_session_expired), max(absolute_delay), any(zookeeper_path) FROM system.replicas WHERE "
                                        + table.matches("table"))
                        .get(0));
        if (states.stream().map(state -> state.text(2)).distinct().count() > 1) {
            throw new SluiceException("the replicas of " + table + " on the shard of "
                    + live.get(0).identity() + " have different Keeper paths, so they do not copy one another");
        }
        List<Node> healthy = IntStream.range(0, live.size())
                .boxed()
                .filter(i -> states.get(i).number(0) == 0)
                .sorted(Comparator.comparing(i -> states.get(i).number(1) > MAX_DELAY_SECONDS))
                .map(live::get)
                .toList();
        if (healthy.isEmpty()) {
            throw new HttpException(
                    HttpException.UNAVAILABLE,
                    table + " is read-only on " + live.get(0).identity()
                            + " and on each replica of it that is up; check their Keeper");
        }
        return healthy;
    }

    private Flow flow(Node node) {
        return Flow.read(node.connect(access.account()), node.read(access.account(), table));
    }
}
