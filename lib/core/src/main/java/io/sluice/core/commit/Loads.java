package io.sluice.core.commit;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.sql.TableName;
import io.sluice.core.topology.Topology;
import java.util.List;
import java.util.Optional;

/** A table's loads, for an operator: what state each is in, and settling one whose driver is gone. */
public record Loads(Journal journal) {
    private static final int LISTED = 1000;

    public enum State {
        /** Still running, or its driver died before the commit point. Nothing is visible. */
        OPEN,
        /** Past the commit point, and waiting to be resumed. */
        COMMITTED,
        /** The node that holds its decision does not answer. */
        UNKNOWN,
        DONE,
        ABORTED
    }

    public record Entry(String id, State state, String route, long rows, int parts, long quietSeconds) {}

    public static Loads of(ClickHouse entry, TableName table, Access access, String workDatabase) {
        return new Loads(Journal.of(Topology.reach(entry, table), access, workDatabase, true));
    }

    /** One entry for each run, oldest first. */
    public List<Entry> list() {
        return journal.recent(LISTED).stream().map(this::entry).toList();
    }

    public Outcome resume(String id, Doubt doubt) {
        for (Journal.Run run : runs(id)) {
            Decision end = run.end();
            if (end != null && end.commit()) {
                return new Outcome(run.load(), end, List.of());
            }
            Committer committer = new Committer(run.load(), journal);
            Optional<Decision> decision = end == null && run.committing()
                    ? journal.access().retry().call(committer::decision)
                    : Optional.empty();
            if (decision.isPresent() && decision.get().commit()) {
                return committer.finish(decision.get(), doubt);
            }
        }
        throw new SluiceException(
                "load " + id + " has not committed, so it can only be run again or aborted; nothing was loaded");
    }

    public void abort(String id) {
        for (Journal.Run run : runs(id)) {
            Committer committer = new Committer(run.load(), journal);
            Decision end = run.end();
            if ((end != null ? end : committer.decide(Decision.ABORT)).commit()) {
                throw new SluiceException("load " + id + " has committed, so it can only be resumed");
            }
            if (end == null) {
                committer.settle();
            }
        }
    }

    private List<Journal.Run> runs(String id) {
        List<Journal.Run> runs = journal.relevantTo(id).stream()
                .filter(run -> run.load().id().equals(id))
                .toList();
        if (runs.isEmpty()) {
            throw new SluiceException(journal.table() + " has no load " + id);
        }
        return runs;
    }

    private Entry entry(Journal.Run run) {
        Optional<Decision> decision = Optional.ofNullable(run.end());
        State state;
        try {
            decision = decision.or(
                    () -> run.committing() ? new Committer(run.load(), journal).decision() : Optional.empty());
            state = decision.isEmpty()
                    ? State.OPEN
                    : !decision.get().commit() ? State.ABORTED : run.end() == null ? State.COMMITTED : State.DONE;
        } catch (HttpException e) {
            state = State.UNKNOWN;
        }
        Decision known = decision.orElse(Decision.ABORT);
        return new Entry(
                run.load().id(), state, run.load().route().label(), known.rows(), known.parts(), run.quietSeconds());
    }
}
