package io.sluice.receive;

import static java.util.stream.Collectors.toMap;

import io.sluice.core.move.Census;
import io.sluice.core.move.Mark;
import io.sluice.core.move.Mutation;
import io.sluice.core.move.Ties;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import io.sluice.core.table.TableDefinition;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** Has the engine rework a move's staged pieces in scratch tables. The pieces that it is given stay as they are. */
record Workbench(MoveSite site) {
    /** The record that scratch tables may be left. */
    static final String USED = "scratch";

    /** Each share of a split reads all of its part, so a split for many shards goes in several steps. */
    private static final int MAX_SHARES = 6;

    /** What is to stay on this node is synced later. */
    private static final Map<String, String> UNSYNCED =
            Map.of("min_rows_to_fsync_after_merge", "0", "assign_part_uuids", "0");

    /** The rows as one piece, folded in the given order; none if they cancel out. */
    Optional<Prepared.Piece> merge(List<Prepared.Piece> pieces) {
        return with(pieces, table -> {
            site.node()
                    .with("optimize_throw_if_noop", 1)
                    .execute("OPTIMIZE TABLE %s PARTITION ID %s FINAL"
                            .formatted(table.sql(), Sql.literal(site.move().partition())));
            return result(table);
        });
    }

    /** The piece after these mutations; none if they leave no row. */
    Optional<Prepared.Piece> replay(Prepared.Piece piece, List<Mutation> mutations) {
        return with(List.of(piece), table -> {
            for (Mutation mutation : mutations) {
                site.node().execute("ALTER TABLE " + table.sql() + " " + String.join(", ", mutation.commands()));
            }
            return result(table);
        });
    }

    /** A piece for each shard that the move's placement gives rows. */
    Map<Integer, Prepared.Piece> split(Prepared.Piece piece) {
        return with(
                List.of(piece),
                table -> split(
                        table,
                        piece,
                        census(table).values().stream().findFirst().orElse(Map.of())));
    }

    /** @param others a condition for the table's rows to compare with */
    boolean clashes(Prepared.Piece piece, Ties ties, String others) {
        return with(
                List.of(piece),
                table -> ties.clashes(site.node(), """
                SELECT %1$s, 0 AS _sluice_side FROM %2$s
                UNION ALL SELECT %1$s, 1 FROM %3$s WHERE %4$s AND _sluice_k IN (SELECT %5$s FROM %2$s)""".formatted(
                                ties.columns(), table.sql(), site.table().sql(), others, ties.key())));
    }

    /**
     * One mutation deletes from each of several links to the part what is not its share. That keeps the order, the
     * indexes and the stored values, and makes no more parts than there are shards.
     *
     * @param table holds the piece
     * @param rows of each shard
     */
    private Map<Integer, Prepared.Piece> split(TableName table, Prepared.Piece piece, Map<Integer, Long> rows) {
        if (rows.size() <= 1) {
            return rows.keySet().stream().collect(toMap(shard -> shard, _ -> piece));
        }
        List<List<Integer>> shares = rows.keySet().stream()
                .gather(Gatherers.windowFixed(Math.ceilDiv(rows.size(), MAX_SHARES)))
                .toList();
        attach(table, Collections.nCopies(shares.size() - 1, piece));
        List<Mark.Part> links = parts(table);
        long[] blockOfShard = new long[Collections.max(rows.keySet()) + 1];
        IntStream.range(0, shares.size())
                .forEach(i -> shares.get(i)
                        .forEach(shard -> blockOfShard[shard] = links.get(i).first()));
        site.node()
                .execute("ALTER TABLE %s DELETE WHERE _block_number != %s[1 + (%s)]"
                        .formatted(
                                table.sql(),
                                Arrays.toString(blockOfShard),
                                site.move().placement()));
        Map<String, Map<Integer, Long>> census = census(table);
        List<Mark.Part> parts = parts(table);
        Map<Integer, Prepared.Piece> pieces = new TreeMap<>();
        for (int i = 0; i < shares.size(); i++) {
            Map<Integer, Long> share = new TreeMap<>(rows);
            share.keySet().retainAll(shares.get(i));
            if (parts.size() != shares.size()
                    || !share.equals(census.get(parts.get(i).name()))) {
                throw NodeLoad.conflict("a part of " + site.table() + " did not split into the rows that were counted;"
                        + " does its sharding key give a row the same value each time?");
            }
            Prepared.Piece own = site.hold(parts.get(i));
            if (share.size() == 1) {
                pieces.put(shares.get(i).getFirst(), own);
            } else {
                pieces.putAll(with(List.of(own), next -> split(next, own, share)));
                site.staging().delete(own.name());
            }
        }
        return pieces;
    }

    /** The rows of each part for each shard. */
    private Map<String, Map<Integer, Long>> census(TableName table) {
        return Census.of(site.node(), table, site.move().placement());
    }

    private <T> T with(List<Prepared.Piece> pieces, Function<TableName, T> work) {
        site.records().create(USED, true);
        // A failed attempt may still be running, so each has a table of its own.
        TableName table = site.scratch()
                .createOn(
                        site.binding().disk(),
                        TableDefinition.read(site.node(), site.table()),
                        Names.newToken().substring(0, 8),
                        UNSYNCED);
        try {
            attach(table, pieces);
            return work.apply(table);
        } finally {
            site.scratch().drop(table);
        }
    }

    private void attach(TableName table, List<Prepared.Piece> pieces) {
        Staging inTable = new Staging(
                Path.of(site.scratch().directoryOf(table, site.binding().disk())),
                site.move().id());
        for (Prepared.Piece piece : pieces) {
            inTable.link(site.staging().directory(piece.name()), piece.name());
            site.node().execute(Attacher.statement(table, piece.partitionId(), inTable.name(piece.name())));
        }
    }

    private Optional<Prepared.Piece> result(TableName table) {
        List<Mark.Part> parts = parts(table);
        if (parts.size() > 1) {
            throw NodeLoad.conflict("the parts of " + site.table() + " in partition "
                    + site.move().partition() + " cannot be merged");
        }
        return parts.stream().findFirst().map(site::hold);
    }

    private List<Mark.Part> parts(TableName table) {
        return Mark.parts(site.node(), table, site.move().partition());
    }
}
