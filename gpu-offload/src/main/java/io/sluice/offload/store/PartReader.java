package io.sluice.offload.store;

import static java.util.stream.Collectors.joining;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.sql.Sql;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads a table's parts into a store, and sums up what each holds in the dataset's columns. */
final class PartReader {
    /** A count of rows and a sum of their hashes: parts hold the same rows, in any order, if theirs add up equal. */
    record Content(long rows, long hashSum) {
        static final Content NONE = new Content(0, 0);

        Content plus(Content other) {
            return new Content(rows + other.rows, hashSum + other.hashSum);
        }
    }

    private final ClickHouse reader;
    private final Source source;
    private final Store store;
    private final String rowHash;

    PartReader(ClickHouse reader, Source source, Store store) {
        // A limit in the account's profile must fail the read, not cut it short.
        this.reader = reader.with("result_overflow_mode", "throw")
                .with("read_overflow_mode", "throw")
                .with("timeout_overflow_mode", "throw");
        this.source = source;
        this.store = store;
        this.rowHash = store.columns().stream()
                .map(column -> (column.type().isNullable() ? "ifNull(cityHash64(%s), 1)" : "%s")
                        .formatted(Sql.identifier(column.name())))
                .collect(joining(", ", "cityHash64(", ")"));
    }

    /** Loads the whole table as of one moment, and returns the parts that had rows. */
    Map<String, Content> loadAll() {
        return load("1");
    }

    /** Loads those of the parts that are still active. */
    Map<String, Content> load(Collection<TableState.Part> parts) {
        return parts.isEmpty() ? Map.of() : load(only(parts));
    }

    /** As {@link #load}, but only sums up. */
    Map<String, Content> summarize(Collection<TableState.Part> parts) {
        String sql = "SELECT _part, count(), sum(%s) FROM %s WHERE %s GROUP BY _part"
                .formatted(rowHash, source.localTable().sql(), only(parts));
        return reader.query(sql).stream()
                .collect(Collectors.toMap(row -> row.text(0), row -> new Content(row.number(1), row.number(2))));
    }

    private Map<String, Content> load(String condition) {
        String columns = store.columns().stream()
                .map(column -> Sql.identifier(column.name()))
                .collect(joining(", "));
        String sql = "SELECT %s, toLowCardinality(_part), %s, toUInt8(%s) FROM %s WHERE %s"
                .formatted(
                        columns,
                        rowHash,
                        source.misplaced(),
                        source.localTable().sql(),
                        condition);
        Map<String, Content> contents = new HashMap<>();
        reader.read(sql, "Native", in -> {
            NativeReader blocks = new NativeReader(in);
            while (blocks.next()) {
                take(blocks.block(), contents);
                blocks.block().clear();
            }
            return contents;
        });
        store.seal();
        return contents;
    }

    private void take(Block block, Map<String, Content> contents) {
        int first = store.columns().size();
        for (int i = 0; i < first; i++) {
            DataType type = block.columns().get(i).type().asHeld();
            if (!NativeReader.sameType(store.columns().get(i).type(), type.name())) {
                throw new SluiceException(source.localTable() + " was altered while it was read; ask again");
            }
        }
        DictionaryVector parts = (DictionaryVector) block.vectors().get(first);
        FixedVector hashes = block.fixed(first + 1);
        FixedVector misplaced = block.fixed(first + 2);
        int count = block.rows();
        for (int from = 0, row = 0; from < count; from = row) {
            int part = parts.codes().get(from);
            long sum = 0;
            for (; row < count && parts.codes().get(row) == part; row++) {
                sum += hashes.getBits(row);
                if (misplaced.getBits(row) != 0) {
                    throw new SluiceException(
                            source.localTable() + " has rows that its sharding key puts on another shard,"
                                    + " so a user could be counted twice; that is not supported yet");
                }
            }
            contents.merge(parts.keys().getString(part), new Content(row - from, sum), Content::plus);
        }
        store.add(block);
    }

    private static String only(Collection<TableState.Part> parts) {
        return "_part IN "
                + Sql.literals(parts.stream().map(TableState.Part::name).toList());
    }
}
