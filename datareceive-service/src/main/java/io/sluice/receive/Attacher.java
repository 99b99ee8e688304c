package io.sluice.receive;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import io.sluice.core.stage.Records;
import io.sluice.core.table.PartName;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Attaches a table's staged directories at most once each. The engine renames a directory to {@code attaching_<name>}
 * and then into the table, so once no earlier attempt is running, the directory says what is left to do.
 */
record Attacher(ClickHouse node, Prepared.Target target, Staging staging) {
    /** What a Replicated table's error says when it skips a part that was not attached under its own name. */
    private static final String SKIPPED = "deduplicated part";

    private static final int PARTITIONS_AT_ONCE = 4;

    /** Level 0, as a fresh INSERT has; the engine assigns the block numbers. */
    static String statement(TableName table, String partitionId, String directory) {
        return "ALTER TABLE %s ATTACH PART %s FROM %s"
                .formatted(table.sql(), Sql.literal(partitionId + "_1_1_0"), Sql.literal(directory));
    }

    void attachAll(Records records, List<Prepared.Piece> pieces) {
        String started = "attaching" + target.uuid();
        boolean resumed = records.has(started);
        if (!resumed) {
            pieces.forEach(this::checkStaged);
            // From now on a part that is gone has been attached.
            records.create(started, true);
        }
        // Within a partition the order counts: in a Replacing table the later row wins.
        Parallel.forEach(
                pieces.stream().collect(groupingBy(Prepared.Piece::partitionId)).values(),
                PARTITIONS_AT_ONCE,
                partition -> partition.forEach(piece -> attachOnce(records, piece, resumed)));
        staging.syncRenames();
    }

    private void attachOnce(Records records, Prepared.Piece piece, boolean resumed) {
        String attached = "attached" + piece.name();
        if (!records.has(attached) && (!resumed || isLeft(piece))) {
            attach(piece, resumed);
        }
        if (target.replicated()) {
            records.create(attached, true);
        }
    }

    void checkStaged(Prepared.Piece piece) {
        if (!staging.has(piece.name())) {
            throw NodeLoad.conflict("the staged part " + staging.name(piece.name()) + " has been deleted");
        }
    }

    /** Whether an attempt that may have been cut off has left the part to be attached. */
    boolean isLeft(Prepared.Piece piece) {
        node.awaitEnd(staging.name(piece.name()));
        staging.recover(piece.name());
        // A replica that died before Keeper knew of the part has set it aside. If Keeper did know, the table skips it.
        if (target.replicated() && !staging.has(piece.name())) {
            staging.find(piece.uuid(), "(ignored|unexpected)_.*")
                    .ifPresent(aside -> staging.takeBack(aside, piece.name()));
        }
        return staging.has(piece.name());
    }

    /** Returns the block number that the part was given, if the engine said. */
    Optional<Long> attach(Prepared.Piece piece, boolean resumed) {
        List<ResultRow> report = List.of();
        String directory = staging.name(piece.name());
        boolean skipped = false;
        try {
            report = node.with("alter_partition_verbose_result", 1)
                    .executeAs(directory, statement(target.name(), piece.partitionId(), directory));
        } catch (ClickHouseException e) {
            if (!e.getMessage().contains(SKIPPED)) {
                throw e;
            }
            skipped = true;
        }
        checkOutcome(piece, resumed, skipped);
        return report.stream()
                .findFirst()
                .map(row -> PartName.parse(row.text(2)).first());
    }

    /** No other part has this one's checksum, so a table that skips it has it from an earlier attempt. */
    private void checkOutcome(Prepared.Piece piece, boolean resumed, boolean saidSkipped) {
        staging.recover(piece.name());
        Optional<Path> putBack = target.replicated()
                ? staging.find(piece.uuid(), Pattern.quote(piece.partitionId()) + "_.*")
                : Optional.empty();
        putBack.ifPresent(directory -> staging.takeBack(directory, piece.name()));
        if (staging.has(piece.name())) {
            if (!resumed || !(saidSkipped || putBack.isPresent())) {
                throw NodeLoad.conflict(
                        target.name() + " accepted the part " + staging.name(piece.name()) + " without taking it");
            }
            staging.delete(piece.name());
        }
    }
}
