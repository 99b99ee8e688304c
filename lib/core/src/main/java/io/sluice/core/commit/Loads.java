package io.sluice.core.commit;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.sql.TableName;
import io.sluice.core.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A table's loads, for an operator: what state each is in, and settling one whose driver is gone. */
public final class Loads {
    public enum State {
        /** Still running, or its driver died before the commit point. Nothing is visible. */
        OPEN,
        /** Past the commit point, and waiting to be resumed. */
        COMMITTED,
        DONE,
        ABORTED
    }

    public record Entry(String id, State state, long rows, int parts) {}

    private final Credentials account;
    private final Topology topology;

    public Loads(ClickHouse entry, TableName table) {
        this.account = entry.account();
        this.topology = Topology.discover(entry, table);
    }

    public List<Entry> list() {
        return statuses().entrySet().stream()
                .map(load -> entry(load.getKey(), load.getValue()))
                .toList();
    }

    public Decision resume(String id) {
        Committer committer = committer(id);
        Decision decision = committer.node(0).status(id).decision();
        if (decision == null || !decision.commit()) {
            throw new SluiceException(
                    "load " + id + (decision == null ? " has not committed, so it can only be aborted" : " was aborted")
                            + "; nothing was loaded");
        }
        return committer.settle();
    }

    public void abort(String id) {
        Committer committer = committer(id);
        if (committer.node(0).decide(id, Decision.ABORT).commit()) {
            throw new SluiceException("load " + id + " has committed, so it can only be resumed");
        }
        committer.settle();
    }

    private Committer committer(String id) {
        List<LoadStatus> known = statuses().get(id);
        if (known == null) {
            throw new SluiceException(topology.table().name() + " has no load " + id);
        }
        return new Committer(known.get(0).load(), account);
    }

    private Map<String, List<LoadStatus>> statuses() {
        return Parallel.map(
                        topology.nodes(),
                        node -> new ReceiveClient(node.receiveUrl(), account).list(topology.localTable()))
                .stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(status -> status.load().id(), TreeMap::new, Collectors.toList()));
    }

    private static Entry entry(String id, List<LoadStatus> nodes) {
        Decision decision = nodes.stream()
                .map(LoadStatus::decision)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        if (decision == null || !decision.commit()) {
            return new Entry(id, decision == null ? State.OPEN : State.ABORTED, 0, 0);
        }
        boolean done = nodes.stream().filter(LoadStatus::finished).count()
                == nodes.get(0).load().nodes().size();
        return new Entry(
                id,
                done ? State.DONE : State.COMMITTED,
                decision.rows(),
                decision.parts().size());
    }
}
