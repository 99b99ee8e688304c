package io.sluice.receive;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.move.Mark;
import io.sluice.core.move.Move;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import io.sluice.core.stage.Scratch;
import io.sluice.core.table.TableDefinition;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One move's table, directories and records on this node, as one caller. */
record MoveSite(MoveBinding binding, FileRecords records, Scratch scratch, Staging staging) {
    MoveSite(MoveBinding binding, FileRecords records, ClickHouse node) {
        this(
                binding,
                records,
                new Scratch(
                        node.with("insert_deduplicate", 1),
                        binding.move().workDatabase(),
                        binding.move().id()),
                new Staging(Path.of(binding.disk().directory()), binding.move().id()));
    }

    ClickHouse node() {
        return scratch.node();
    }

    Move move() {
        return binding.move();
    }

    TableName table() {
        return move().table();
    }

    Mark mark() {
        return Mark.read(node(), table(), move().partition());
    }

    /** The move's parts under their present names, unless one has changed. */
    Optional<List<Mark.Part>> ownParts() {
        return Mark.current(Mark.parts(node(), table(), move().partition()), move().parts());
    }

    /** Fails if it is no longer the same table. A change of its settings or its comment does not count. */
    boolean isAltered(Mark now) {
        if (!now.uuid().equals(binding.target().uuid())) {
            throw NodeLoad.conflict(table() + " was dropped or replaced during the move");
        }
        return !now.definition().equals(binding.definition())
                && !TableDefinition.read(node(), table()).schema().equals(move().schema());
    }

    /** Stages the files of a part that the engine has, under a new identity. They are not yet synced. */
    Prepared.Piece hold(Mark.Part part) {
        String token = Names.newToken();
        staging.link(Path.of(part.path()), token);
        return piece(token, staging.stamp(token));
    }

    /** The same for a part of the live table. Empty if the engine has deleted it, or has begun to. */
    Optional<Prepared.Piece> tryHold(Mark.Part part) {
        try {
            // The engine renames a part before it deletes its files.
            return Optional.of(hold(part)).filter(_ -> Files.exists(Path.of(part.path())));
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof NoSuchFileException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** A Replicated table applies to a part the ALTERs that came after its version. */
    Prepared.Piece piece(String token, String identity) {
        if (binding.target().replicated()) {
            staging.setMetadataVersion(token, binding.metadataVersion());
        }
        return new Prepared.Piece(token, move().partition(), identity);
    }

    /** A replica may not yet have carried out what its own statement put in the log. */
    void catchUp() {
        if (binding.target().replicated()) {
            node().execute("SYSTEM SYNC REPLICA " + table().sql() + " LIGHTWEIGHT");
        }
    }

    /** A condition for the partition's rows. */
    String inPartition() {
        return "_partition_id = " + Sql.literal(move().partition());
    }

    /** The same, outside these parts. */
    String outside(List<Mark.Part> parts) {
        return inPartition() + " AND NOT has("
                + Sql.literals(parts.stream().map(Mark.Part::name).toList()) + ", _part)";
    }
}
