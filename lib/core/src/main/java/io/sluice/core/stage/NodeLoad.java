package io.sluice.core.stage;

import static java.util.stream.Collectors.toMap;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.LoadStatus;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.Route;
import io.sluice.core.protocol.Share;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.Flow;
import io.sluice.core.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The steps of a run on one node that both routes share, as {@link Participant} describes them. A route says where its uploads lie. */
public abstract class NodeLoad {
    protected final Load load;
    protected final int position;
    protected final Records records;
    protected final Scratch scratch;
    protected final ClickHouse node;

    protected NodeLoad(Load load, int position, Records records, ClickHouse server) {
        this.load = load;
        this.position = position;
        this.records = records;
        this.scratch = new Scratch(server, load.workDatabase(), load.run());
        this.node = scratch.node();
    }

    /** Adds the uploads to a scratch table, in order, and leaves them in place for another attempt. */
    protected abstract void gather(List<StagedPart> parts, TableName stage);

    /** Deletes the uploads, and all else that is left of a finished run. */
    protected abstract void cleanUp();

    public void prepare(Share share) {
        if (!records.has(Records.PREPARED) && !records.has(Records.DECISION)) {
            Flow flow = unchangedFlow();
            Room.check(node, flow.table(), load.mode().overwrites() ? List.of() : share.parts());
            List<Prepared.Output> outputs = build(flow, share);
            var unused = unchangedFlow();
            records.create(Records.PREPARED, new Prepared(Json.digest(share), outputs));
        }
        if (records.read(Records.DECISION, Decision.class)
                .filter(decision -> !decision.commit())
                .isPresent()) {
            throw conflict("load " + load.id() + " has been aborted");
        }
        if (records.read(Records.PREPARED, Prepared.class)
                .filter(prepared -> !prepared.share().equals(Json.digest(share)))
                .isPresent()) {
            throw conflict("load " + load.id() + " has been prepared with other parts");
        }
    }

    public Decision decide(Decision proposal) {
        if (position != 0) {
            throw conflict("only the first node of load " + load.id() + " decides it");
        }
        return record(proposal);
    }

    public void finish(Decision decision, Doubt doubt) {
        if (!record(decision).equals(decision)) {
            throw conflict("load " + load.id() + " has been decided otherwise");
        }
        Optional<Prepared> prepared = records.read(Records.PREPARED, Prepared.class);
        if (decision.commit() && !records.has(Records.FINISHED)) {
            for (Prepared.Output output : prepared.orElseThrow(
                            () -> conflict("the prepared rows of load " + load.id() + " are gone"))
                    .outputs()) {
                output.target().check(node);
                publish(output, doubt);
                output.target().check(node); // parts are also gone from a table that was replaced meanwhile
            }
        }
        records.create(Records.FINISHED, decision);
        cleanUp();
    }

    public LoadStatus status() {
        boolean finished = records.has(Records.FINISHED); // read first: a finished load has a decision
        return new LoadStatus(records.read(Records.DECISION, Decision.class).orElse(null), finished);
    }

    /** Makes the finished parts of every table that the load feeds, in scratch tables. */
    protected List<Prepared.Output> build(Flow flow, Share share) {
        // A failed attempt may still be running, so each has tables of its own.
        String attempt = "s" + Names.newToken().substring(0, 8) + "_";
        List<TableName> stages = IntStream.range(0, flow.tables().size())
                .mapToObj(i -> createStage(
                        flow.tables().get(i), attempt + i + "_", load.mode().replaces(i)))
                .toList();
        gather(share.parts(), stages.get(0));
        checkRows(share, stages.get(0));
        if (!flow.views().isEmpty() && !share.parts().isEmpty()) {
            new ViewReplay(scratch, attempt, flow, stages).run();
        }
        new Finisher(node, flow.table()).finish(stages.get(0), share.parts(), load.route() == Route.INSERT);
        return flow.stored().stream()
                .map(i -> output(
                        flow.tables().get(i),
                        attempt + i + "_",
                        load.mode().replaces(i) ? share.partitions() : List.of()))
                .toList();
    }

    /** @param replaces whether partitions of the table will be replaced from it */
    protected TableName createStage(TableDefinition table, String suffix, boolean replaces) {
        if (table.clause().isMergeTree()) {
            return scratch.createLike(table, suffix);
        }
        node.execute("CREATE TABLE " + scratch.name(suffix).sql() + " AS "
                + table.name().sql());
        return scratch.name(suffix);
    }

    protected void publish(Prepared.Output output, Doubt doubt) {
        new Publisher(scratch, records, output).publish(doubt);
    }

    protected final void checkTakesUploads() {
        if (records.has(Records.PREPARED) || records.has(Records.DECISION)) {
            throw conflict("load " + load.id() + " takes no more parts");
        }
    }

    /** Also checks that this is the right node, and that the caller may do all that the load will. */
    protected final Flow unchangedFlow() {
        Load.Member expected = load.nodes().get(position);
        Flow flow = Flow.read(node, TableDefinition.read(node, load.table()));
        checkIdentity(flow.table().nodeIdentity(), expected.node().identity());
        if (!flow.version().equals(expected.version())) {
            throw conflict(load.table() + ", or a view that reads it, was altered or replaced during the load");
        }
        for (int i : flow.stored()) {
            TableDefinition table = flow.tables().get(i);
            node.require("INSERT" + (load.mode().replaces(i) ? ", ALTER DELETE" : "")
                    + (table.clause().isReplicated() ? ", SYSTEM SYNC REPLICA" : "") + " ON "
                    + table.name().sql());
        }
        return flow;
    }

    public static void checkIdentity(String actual, String expected) {
        if (!actual.equals(expected)) {
            throw conflict("this service belongs to the node " + actual + ", not to " + expected
                    + "; check that node's macro sluice_receive_url");
        }
    }

    public static HttpException conflict(String message) {
        return new HttpException(HttpException.CONFLICT, message);
    }

    private Prepared.Output output(TableDefinition table, String stage, List<String> replaced) {
        List<Prepared.Piece> pieces = TablePart.list(node, scratch.name(stage)).stream()
                .map(TablePart::piece)
                .toList();
        for (Prepared.Piece piece : pieces) {
            if (!replaced.isEmpty() && !replaced.contains(piece.partitionId())) {
                throw conflict("a view writes to the partition " + piece.partitionId() + " of " + table.name()
                        + ", which the load does not replace; its old rows can be replaced only if it is partitioned like "
                        + load.table());
            }
        }
        return new Prepared.Output(Prepared.Target.of(table), stage, "", pieces, replaced);
    }

    private void checkRows(Share share, TableName stage) {
        Map<String, Long> sent = share.parts().stream()
                .map(StagedPart::content)
                .collect(toMap(Shipment::partitionId, Shipment::rows, Long::sum));
        Map<String, Long> held =
                TablePart.list(node, stage).stream().collect(toMap(TablePart::partitionId, TablePart::rows, Long::sum));
        if (!sent.equals(held)) {
            throw conflict(
                    "the node holds other rows than were sent for load " + load.id() + ": " + held + " for " + sent);
        }
    }

    private Decision record(Decision proposal) {
        if (proposal.commit() && !records.has(Records.PREPARED) && !records.has(Records.DECISION)) {
            throw conflict("load " + load.id() + " was not prepared");
        }
        return records.first(Records.DECISION, proposal.commit() ? proposal : Decision.ABORT, Decision.class);
    }
}
