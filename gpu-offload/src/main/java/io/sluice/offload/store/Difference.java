package io.sluice.offload.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.scan.Span;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.sql.Sql;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.StringVector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One statement, and so one snapshot of the table, that gives three things: the parts that the table has, the buckets
 * whose rows the store already holds, and the rows of all other buckets.
 */
final class Difference {
    private static final int ROW = 0;
    private static final int MISPLACED = 1;
    private static final int SAME = 2;
    private static final int PART = 3;

    private final TableShape shape;
    private final Store store;
    private final Map<String, Holding> holdings;
    private final Set<String> kept;

    private final Intake intake;
    private final Map<String, Holding> received = new HashMap<>();
    private final Map<String, BitSet> same = new HashMap<>();
    private final Set<String> parts = new HashSet<>();

    /** @param kept the units to pass over */
    Difference(TableShape shape, Store store, Map<String, Holding> holdings, Set<String> kept) {
        this.shape = shape;
        this.store = store;
        this.holdings = holdings;
        this.kept = kept;
        intake = new Intake(store);
    }

    /** If it fails, no row of the store has changed. */
    Difference read(ClickHouse node, Source source) {
        return TableShape.reading(node)
                .with("enable_shared_storage_snapshot_in_query", 1)
                .read(sql(source), known(), "Native", in -> {
                    NativeReader blocks = new NativeReader(in);
                    while (blocks.next()) {
                        take(blocks.block());
                        blocks.block().clear();
                    }
                    return this;
                });
    }

    Set<String> parts() {
        return parts;
    }

    void apply() {
        Set<String> present = parts.stream().map(shape.unit()::of).collect(Collectors.toSet());
        Map<Integer, BitSet> stale = new HashMap<>();
        holdings.forEach((unit, holding) -> {
            if (!kept.contains(unit) || !present.contains(unit)) {
                BitSet buckets = (BitSet) same.getOrDefault(unit, new BitSet()).clone();
                buckets.flip(0, Holding.BUCKETS);
                buckets.stream().forEach(bucket -> holding.sums[bucket] = 0);
                holding.version = null;
                stale.put(holding.origin, buckets);
            }
        });
        store.commit(stale, intake.runs());
        holdings.keySet().retainAll(present);
        present.forEach(unit -> holdings.computeIfAbsent(unit, this::receiving));
        received.forEach((unit, fresh) -> {
            Holding holding = requireNonNull(holdings.get(unit));
            if (holding != fresh) {
                Arrays.setAll(holding.sums, bucket -> holding.sums[bucket] + fresh.sums[bucket]);
            }
        });
    }

    private Holding receiving(String unit) {
        return received.computeIfAbsent(
                unit,
                _ -> new Holding(
                        holdings.containsKey(unit)
                                ? holdings.get(unit).origin
                                : store.origins().create()));
    }

    /** A row for each unit to pass over, with a bucket of -1, and one for each sum to compare. */
    private Block known() {
        Block known = Block.empty(List.of(
                new Column("unit", DataType.parse("String")),
                new Column("bucket", DataType.parse("Int32")),
                new Column("hashes", DataType.parse("UInt64"))));
        holdings.forEach((unit, holding) -> {
            byte[] name = unit.getBytes(UTF_8);
            IntStream buckets = kept.contains(unit)
                    ? IntStream.of(-1)
                    : IntStream.range(0, Holding.BUCKETS).filter(bucket -> holding.sums[bucket] != 0);
            buckets.forEach(bucket -> {
                ((StringVector) known.scalar(0)).add(name, 0, name.length);
                known.fixed(1).add(bucket);
                known.fixed(2).add(bucket < 0 ? 0 : holding.sums[bucket]);
            });
        });
        return known;
    }

    /** After the dataset's columns come the unit, the bucket, the row's hash and its kind. */
    private String sql(Source source) {
        String unit = shape.unit().sql;
        String cell = "%s, toInt32(%s %% %d)".formatted(unit, shape.userHash(), Holding.BUCKETS);
        String table = shape.from(source.localTable()) + " WHERE "
                + shape.where(source, new Span(store.horizon(), Long.MAX_VALUE));
        String blanks = shape.columns().stream()
                .map(column ->
                        "defaultValueOfTypeName(" + Sql.literal(column.type().name()) + ")")
                .collect(joining(", "));
        String rows =
                "SELECT %s, CAST(%s, 'LowCardinality(String)'), toInt32(%s %% %d), %s, toUInt8(%s) FROM %s AND %2$s NOT IN (SELECT unit FROM rows WHERE bucket < 0)"
                        .formatted(
                                shape.select(),
                                unit,
                                shape.userHash(),
                                Holding.BUCKETS,
                                shape.rowHash(),
                                source.misplaced(),
                                table);
        String listing = " UNION ALL " + marker(blanks, "_part", "0", PART)
                + " FROM (SELECT _part FROM %s WHERE _part_offset = 0 SETTINGS apply_deleted_mask = 0, apply_patch_parts = 0, final = 0)"
                        .formatted(source.localTable().sql());
        if (kept.containsAll(holdings.keySet())) {
            return rows + listing;
        }
        return """
                WITH (SELECT groupArray(_sluice_cell) FROM (
                    SELECT CAST((%s), 'Tuple(String, Int32)') AS _sluice_cell FROM %s AND %s IN (SELECT unit FROM rows WHERE bucket >= 0)
                    GROUP BY %1$s HAVING (%1$s, sum(%s)) IN (SELECT * FROM rows))) AS _sluice_same
                %s AND (%1$s) NOT IN (SELECT arrayJoin(_sluice_same).1, arrayJoin(_sluice_same).2)
                UNION ALL %s FROM (SELECT arrayJoin(_sluice_same) AS cell)""".formatted(cell, table, unit, shape.rowHash(), rows, marker(blanks, "cell.1", "cell.2", SAME))
                + listing;
    }

    private static String marker(String blanks, String unit, String bucket, int kind) {
        return "SELECT %s, CAST(%s, 'LowCardinality(String)'), toInt32(%s), toUInt64(0), toUInt8(%d)"
                .formatted(blanks, unit, bucket, kind);
    }

    private void take(Block block) {
        int first = shape.held().size();
        DictionaryVector units = (DictionaryVector) block.scalar(first);
        FixedVector buckets = block.fixed(first + 1);
        FixedVector hashes = block.fixed(first + 2);
        FixedVector kinds = block.fixed(first + 3);
        @Nullable Holding[] targets = new Holding[units.keys().size()];
        int[] origins = new int[block.rows()];
        for (int row = 0; row < origins.length; row++) {
            int unit = units.codes().get(row);
            int bucket = (int) buckets.getBits(row);
            origins[row] = Intake.SKIP;
            switch ((int) kinds.getBits(row)) {
                case ROW -> {
                    Holding target = targets[unit] != null
                            ? targets[unit]
                            : receiving(units.keys().getString(unit));
                    targets[unit] = target;
                    target.sums[bucket] += hashes.getBits(row);
                    origins[row] = target.origin;
                }
                case MISPLACED -> throw new Source.Scattered();
                case SAME ->
                    same.computeIfAbsent(units.keys().getString(unit), _ -> new BitSet())
                            .set(bucket);
                default -> parts.add(units.keys().getString(unit));
            }
        }
        intake.add(block, buckets, origins);
    }
}
