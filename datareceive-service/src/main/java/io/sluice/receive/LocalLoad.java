package io.sluice.receive;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.commit.Decision;
import io.sluice.core.commit.Load;
import io.sluice.core.commit.LoadStatus;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.table.TableDefinition;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's share of one load, acted on as one caller. Every step can be repeated, also after a crash. */
final class LocalLoad {
    private static final Logger LOG = LoggerFactory.getLogger(LocalLoad.class);

    private final LoadRecords records;
    private final Binding binding;
    private final Load load;
    private final ClickHouse node;
    private final Staging staging;

    LocalLoad(LoadRecords records, Binding binding, ClickHouse node) {
        this.records = records;
        this.binding = binding;
        this.load = binding.load();
        this.node = node;
        this.staging = new Staging(Path.of(binding.tableDirectory()), load.run());
    }

    static LoadStatus begin(LoadRecords records, ClickHouse node, Load load, long position) throws IOException {
        if (position < 0 || position >= load.nodes().size()) {
            throw new SluiceException("the load has no node " + position);
        }
        TableDefinition table = unchangedTable(node, load, (int) position);
        if (!table.engine().equals("MergeTree") || table.dataPaths().size() != 1) {
            throw new SluiceException(load.table() + " is not a MergeTree table on one disk");
        }
        Binding binding = new Binding(
                load,
                (int) position,
                table.uuid(),
                table.structure(),
                table.dataPaths().get(0));
        new Staging(Path.of(binding.tableDirectory()), load.run()).checkWritable();
        if (!records.bind(binding).equals(binding)) {
            throw conflict("the load id " + load.id()
                    + " has been used before; `sluice loads list` shows how that load ended");
        }
        return records.status(binding);
    }

    StagedPart receive(String upload, String partitionId, long rows, InputStream body) throws IOException {
        checkTakesUploads();
        long bytes = staging.receive(upload, body);
        StagedPart part = new StagedPart(binding.position(), upload, partitionId, rows, bytes);
        synchronized (records.lock()) {
            if (!records.takesUploads()) {
                staging.delete(upload);
            }
            checkTakesUploads();
            records.add(part);
        }
        return part;
    }

    LoadStatus prepare(Decision commit) throws IOException {
        synchronized (records.lock()) {
            Optional<Decision> standing = records.decision();
            if (standing.isEmpty()) {
                unchangedTable(node, load, binding.position());
                checkInPlace(commit);
            }
            if (!commit.commit() || !(standing.isPresent() ? standing.get() : records.prepare(commit)).equals(commit)) {
                throw conflict("load " + load.id() + " has been aborted, or prepared with other parts");
            }
            return records.status(binding);
        }
    }

    Decision decide(Decision proposal) throws IOException {
        if (binding.position() != 0) {
            throw conflict("only the first node of load " + load.id() + " decides it");
        }
        synchronized (records.lock()) {
            return record(proposal);
        }
    }

    LoadStatus finish(Decision decision) throws IOException {
        synchronized (records.lock()) {
            if (!record(decision).equals(decision)) {
                throw conflict("load " + load.id() + " has been decided otherwise");
            }
            if (!records.isFinished()) {
                if (decision.commit()) {
                    attach(decision);
                }
                staging.deleteAll();
                records.markFinished();
                LOG.info("load {} into {} is {}", load.id(), load.table(), decision.commit() ? "attached" : "aborted");
            }
            return records.status(binding);
        }
    }

    private Decision record(Decision proposal) throws IOException {
        if (records.decision().isEmpty()
                && proposal.commit()
                && !records.prepared().equals(Optional.of(proposal))) {
            throw conflict("load " + load.id() + " was not prepared with these parts");
        }
        return records.decide(proposal.commit() ? proposal : Decision.ABORT);
    }

    private void attach(Decision decision) throws IOException {
        checkSameStructure();
        boolean resumed = records.isAttaching();
        if (!resumed) {
            checkInPlace(decision);
            records.markAttaching();
        }
        Attacher attacher = new Attacher(node, load.table(), staging);
        for (StagedPart part : ownParts(decision)) {
            attacher.attach(part, resumed);
        }
        staging.syncRenames();
        checkSameStructure(); // parts are also gone from a table that was replaced meanwhile
    }

    private void checkInPlace(Decision decision) throws IOException {
        for (StagedPart part : ownParts(decision)) {
            if (!records.part(part.upload()).equals(Optional.of(part)) || !staging.has(part.upload())) {
                throw conflict("the upload " + part.upload() + " of load " + load.id() + " is missing on this node");
            }
        }
    }

    /** Past the commit point only a change that would garble the parts is a reason to stop. */
    private void checkSameStructure() {
        TableDefinition table = TableDefinition.read(node, load.table());
        if (!table.uuid().equals(binding.tableUuid()) || !table.structure().equals(binding.tableStructure())) {
            throw conflict(load.table()
                    + " was replaced, or its columns were changed, after the load committed; undo that first");
        }
    }

    private void checkTakesUploads() {
        if (!records.takesUploads()) {
            throw conflict("load " + load.id() + " takes no more parts");
        }
    }

    private List<StagedPart> ownParts(Decision decision) {
        return decision.parts().stream()
                .filter(part -> part.node() == binding.position())
                .toList();
    }

    private static TableDefinition unchangedTable(ClickHouse node, Load load, int position) {
        Load.Participant expected = load.nodes().get(position);
        TableDefinition table = TableDefinition.read(node, load.table());
        if (!table.nodeIdentity().equals(expected.identity())) {
            throw conflict("this service belongs to the node " + table.nodeIdentity() + ", not to "
                    + expected.identity() + "; check that node's macro sluice_receive_url");
        }
        if (!table.version().equals(expected.tableVersion())) {
            throw conflict(load.table() + " was altered or replaced during the load");
        }
        return table;
    }

    private static HttpException conflict(String message) {
        return new HttpException(HttpException.CONFLICT, message);
    }
}
