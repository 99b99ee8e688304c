package io.sluice.receive;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Share;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.Finisher;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import io.sluice.core.stage.Records;
import io.sluice.core.table.Disk;
import io.sluice.core.table.Flow;
import io.sluice.core.table.TableDefinition;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The parts route on this node, as one caller. Uploads are directories in the table's {@code detached}. Those that need
 * the engine's work pass through a scratch table, and come back as directories, unless they are to replace partitions.
 */
final class PartsLoad extends NodeLoad {
    /** With a {@link StagedPart}, once all its files are verified and synced. */
    private static final String PART_RECORD = "part";

    /** With the directory of a table that finished parts are moved to. */
    private static final String EXPORT_RECORD = "export";

    private final Binding binding;
    private final FileRecords files;
    private final Staging uploads;

    /** For each scratch table that is held to one plain disk, that disk of its target. */
    private final Map<TableName, Disk> disks = new HashMap<>();

    PartsLoad(Binding binding, FileRecords records, ClickHouse node) {
        super(binding.load(), binding.position(), records, node);
        this.binding = binding;
        this.files = records;
        this.uploads = staging(binding.disk().directory());
    }

    void begin() {
        var _ = unchangedFlow();
        uploads.checkWritable();
        if (!records.first(Binding.RECORD, binding, Binding.class).equals(binding)) {
            throw new HttpException(HttpException.UNAVAILABLE, "the run was begun twice at once");
        }
    }

    StagedPart receive(String upload, Shipment content, InputStream body, Limits limits) {
        checkTakesUploads();
        StagedPart part = new StagedPart(content, upload, uploads.receive(upload, body, limits));
        synchronized (files.lock()) {
            try {
                checkTakesUploads();
            } catch (HttpException late) {
                uploads.delete(upload);
                throw late;
            }
            records.create(PART_RECORD + upload, part);
        }
        return part;
    }

    @Override
    protected List<Prepared.Output> build(Flow flow, Share share) {
        for (StagedPart part : share.parts()) {
            if (!records.read(PART_RECORD + part.upload(), StagedPart.class).equals(Optional.of(part))
                    || !uploads.has(part.upload())) {
                throw conflict("the upload " + part.upload() + " of load " + load.id() + " is missing on this node");
            }
        }
        if (!flow.views().isEmpty()
                || load.mode().overwrites()
                || new Finisher(node, flow.table()).hasWork(share.parts())) {
            return super.build(flow, share).stream().map(this::export).toList();
        }
        List<Prepared.Piece> pieces = share.parts().stream()
                .map(part -> new Prepared.Piece(
                        part.upload(), part.content().partitionId(), uploads.identity(part.upload())))
                .toList();
        return List.of(inDirectories(flow.table(), binding.disk(), pieces));
    }

    @Override
    protected TableName createStage(TableDefinition table, String suffix, boolean replaces) {
        Optional<Disk> disk = replaces || !table.clause().isMergeTree()
                ? Optional.empty()
                : table.name().equals(load.table()) ? Optional.of(binding.disk()) : Disk.choose(node, table);
        if (disk.isEmpty()) {
            return super.createStage(table, suffix, replaces);
        }
        disks.put(scratch.name(suffix), disk.get());
        return scratch.createOn(disk.get(), table, suffix, Map.of());
    }

    @Override
    protected void gather(List<StagedPart> parts, TableName stage) {
        Staging inStage = staging(scratch.directoryOf(stage, binding.disk()));
        for (StagedPart part : parts) {
            inStage.link(uploads.directory(part.upload()), part.upload());
            node.execute(Attacher.statement(stage, part.content().partitionId(), inStage.name(part.upload())));
        }
    }

    @Override
    protected void publish(Prepared.Output output, Doubt doubt) {
        if (output.directory().isEmpty()) {
            super.publish(output, doubt);
        } else {
            new Attacher(node, output.target(), staging(output.directory())).attachAll(records, output.pieces());
        }
    }

    @Override
    protected void cleanUp() {
        uploads.deleteAll();
        files.names(EXPORT_RECORD)
                .forEach(name ->
                        staging(records.read(name, String.class).orElseThrow()).deleteAll());
        scratch.dropAll("");
        files.trim(Set.of(Binding.RECORD, Records.DECISION, Records.FINISHED));
    }

    /** Moves finished parts from their scratch table to where they can be attached one by one, with no doubt after a crash. */
    private Prepared.Output export(Prepared.Output output) {
        TableName stage = scratch.name(output.stage());
        Disk disk = disks.get(stage);
        if (disk == null) {
            return output;
        }
        records.create(EXPORT_RECORD + Json.digest(disk.directory()), disk.directory());
        Path detached = Path.of(scratch.directoryOf(stage, disk), "detached");
        List<Prepared.Piece> pieces = new ArrayList<>();
        for (Prepared.Piece piece : output.pieces()) {
            node.execute("ALTER TABLE " + stage.sql() + " DETACH PART " + Sql.literal(piece.name()));
            pieces.add(new Prepared.Piece(
                    staging(disk.directory()).adopt(detached.resolve(piece.name())),
                    piece.partitionId(),
                    piece.uuid()));
        }
        return inDirectories(TableDefinition.read(node, output.target().name()), disk, pieces);
    }

    private Prepared.Output inDirectories(TableDefinition table, Disk disk, List<Prepared.Piece> pieces) {
        // A Replicated table applies to a part the ALTERs that came after its version.
        if (table.clause().isReplicated()) {
            pieces.forEach(
                    piece -> staging(disk.directory()).setMetadataVersion(piece.name(), table.metadataVersion()));
        }
        return new Prepared.Output(Prepared.Target.of(table), "", disk.directory(), pieces, List.of());
    }

    private Staging staging(String tableDirectory) {
        return new Staging(Path.of(tableDirectory), load.run());
    }
}
