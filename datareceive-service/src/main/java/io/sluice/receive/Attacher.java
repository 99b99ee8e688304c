package io.sluice.receive;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import io.sluice.core.stage.Records;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Attaches a table's staged directories at most once each. The engine renames a directory to {@code attaching_<name>}
 * and then into the table, so once no earlier attempt is running, the directory says what is left to do.
 */
record Attacher(ClickHouse node, Records records, Prepared.Output output, Staging staging) {
    /** What a Replicated table's error says when it skips a part that was not attached under its own name. */
    private static final String SKIPPED = "deduplicated part";

    /** Level 0, as a fresh INSERT has; the engine assigns the block numbers. */
    static String statement(TableName table, String partitionId, String directory) {
        return "ALTER TABLE %s ATTACH PART %s FROM %s"
                .formatted(table.sql(), Sql.literal(partitionId + "_1_1_0"), Sql.literal(directory));
    }

    void attachAll() {
        String started = "attaching" + output.target().uuid();
        boolean resumed = records.has(started);
        if (!resumed) {
            output.pieces().stream()
                    .filter(piece -> !staging.has(piece.name()))
                    .findFirst()
                    .ifPresent(piece -> {
                        throw NodeLoad.conflict("the staged part " + staging.name(piece.name()) + " has been deleted");
                    });
            // From now on a part that is gone has been attached.
            records.create(started, true);
        }
        for (Prepared.Piece piece : output.pieces()) {
            if (!output.target().replicated()) {
                attach(piece, resumed);
            } else if (!records.has("attached" + piece.name())) {
                attach(piece, resumed);
                records.create("attached" + piece.name(), true);
            }
        }
        staging.syncRenames();
    }

    private void attach(Prepared.Piece piece, boolean resumed) {
        String directory = staging.name(piece.name());
        if (resumed) {
            node.awaitEnd(directory);
            staging.recover(piece.name());
            // A replica that died before Keeper knew of the part has set it aside. If Keeper did know, it is skipped
            // below.
            if (output.target().replicated() && !staging.has(piece.name())) {
                staging.find(piece.uuid(), "(ignored|unexpected)_.*")
                        .ifPresent(aside -> staging.takeBack(aside, piece.name()));
            }
            if (!staging.has(piece.name())) {
                return;
            }
        }
        boolean skipped = false;
        try {
            node.executeAs(directory, statement(output.target().name(), piece.partitionId(), directory));
        } catch (ClickHouseException e) {
            if (!e.getMessage().contains(SKIPPED)) {
                throw e;
            }
            skipped = true;
        }
        checkOutcome(piece, resumed, skipped);
    }

    /** No other part has this one's checksum, so a table that skips it has it from an earlier attempt. */
    private void checkOutcome(Prepared.Piece piece, boolean resumed, boolean saidSkipped) {
        staging.recover(piece.name());
        Optional<Path> putBack = output.target().replicated()
                ? staging.find(piece.uuid(), Pattern.quote(piece.partitionId()) + "_.*")
                : Optional.empty();
        putBack.ifPresent(directory -> staging.takeBack(directory, piece.name()));
        if (staging.has(piece.name())) {
            if (!resumed || !(saidSkipped || putBack.isPresent())) {
                throw NodeLoad.conflict(output.target().name() + " accepted the part " + staging.name(piece.name())
                        + " without taking it");
            }
            staging.delete(piece.name());
        }
    }
}
