package io.sluice.receive;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.move.Mark;
import io.sluice.core.move.Move;
import io.sluice.core.move.Ties;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import io.sluice.core.table.Disk;
import io.sluice.core.table.TableDefinition;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Ties a move to this node's table, and to the disk that its directories lie on.
 *
 * @param source whether the parts leave this node
 * @param definition as a {@link Mark} has it
 * @param ties set if they must be kept
 */
record MoveBinding(
        Move move,
        boolean source,
        Prepared.Target target,
        String definition,
        long metadataVersion,
        Disk disk,
        @Nullable Ties ties) {
    /** @param usual the disk for a part that has none of its own name here */
    record Table(TableDefinition definition, String schema, List<Disk> plain, Optional<Disk> usual) {
        static Table read(ClickHouse node, TableName name) {
            TableDefinition table = TableDefinition.read(node, name);
            List<Disk> plain = Disk.all(node, table);
            plain.forEach(disk -> new Staging(Path.of(disk.directory()), Names.newToken()).checkWritable());
            return new Table(table, table.schema(), plain, Disk.choose(node, table));
        }
    }

    /** The table may have been read a moment ago, since each later step compares it again. */
    static MoveBinding of(Table own, Move move, boolean source) {
        TableDefinition table = own.definition;
        String identity = table.nodeIdentity();
        if (!own.schema.equals(move.schema())) {
            throw NodeLoad.conflict(move.table() + " has been altered on " + identity + " since the rebalance began");
        }
        String largest = move.parts().stream()
                .max(Comparator.comparingLong(Mark.Part::bytes))
                .map(Mark.Part::disk)
                .orElse("");
        List<Disk> plain = own.plain;
        if (source
                && !plain.stream()
                        .map(Disk::name)
                        .toList()
                        .containsAll(move.parts().stream().map(Mark.Part::disk).toList())) {
            throw NodeLoad.conflict("a part of " + move.table() + " on " + identity + " is not on a plain local disk");
        }
        // A cold part stays cold where the target has a disk of the same name.
        Disk disk = plain.stream()
                .filter(other -> other.name().equals(largest))
                .findFirst()
                .or(own::usual)
                .orElseThrow(() -> NodeLoad.conflict(move.table() + " has no plain local disk on " + identity));

        return new MoveBinding(
                move,
                source,
                Prepared.Target.of(table),
                Json.digest(table.createStatement()),
                table.metadataVersion(),
                disk,
                move.keepsTies() ? Ties.of(table).orElse(null) : null);
    }
}
