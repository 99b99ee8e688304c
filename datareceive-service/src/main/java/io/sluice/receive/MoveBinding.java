package io.sluice.receive;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.move.Mark;
import io.sluice.core.move.Move;
import io.sluice.core.move.Ties;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import io.sluice.core.table.Disk;
import io.sluice.core.table.TableDefinition;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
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
    /** Also checks that this is the right node, and that the caller may do all that the move will. */
    static MoveBinding of(ClickHouse node, String identity, Move move, boolean source) {
        TableDefinition table = TableDefinition.read(node, move.table());
        NodeLoad.checkIdentity(table.nodeIdentity(), identity);
        node.require(Move.grants(move.table()));
        if (!table.schema().equals(move.schema())) {
            throw NodeLoad.conflict(move.table() + " has been altered on " + identity + " since the rebalance began");
        }
        String usual = move.parts().stream()
                .max(Comparator.comparingLong(Mark.Part::bytes))
                .map(Mark.Part::disk)
                .orElse("");
        List<Disk> plain = Disk.all(node, table);
        if (source
                && !plain.stream()
                        .map(Disk::name)
                        .toList()
                        .containsAll(move.parts().stream().map(Mark.Part::disk).toList())) {
            throw NodeLoad.conflict("a part of " + move.table() + " on " + identity + " is not on a plain local disk");
        }
        // A cold part stays cold where the target has a disk of the same name.
        Disk disk = plain.stream()
                .filter(own -> own.name().equals(usual))
                .findFirst()
                .or(() -> Disk.choose(node, table))
                .orElseThrow(() -> NodeLoad.conflict(move.table() + " has no plain local disk on " + identity));
        new Staging(Path.of(disk.directory()), move.id()).checkWritable();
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
