package io.sluice.offload.store;

import io.sluice.analysis.scan.Span;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.sql.TableName;
import io.sluice.core.type.Column;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.FixedVector;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Streams rows that are not resident. The engine orders them by a hash of the user, so that each piece has whole users. */
final class Pieces {
    private static final int MAX_ROWS = 1 << 23;
    /** A cautious cost of one value on its way into a store. */
    private static final int BYTES_PER_VALUE = 64;

    private final List<Column> columns;
    private final Consumer<Store> consumer;
    private final long pieceRows;

    private Store store;
    private Intake intake;
    private long rows;
    private long lastHash = -1;

    private Pieces(List<Column> columns, long allowance, Consumer<Store> consumer) {
        this.columns = columns;
        this.consumer = consumer;
        pieceRows = Math.max(1000, Math.min(MAX_ROWS, allowance / BYTES_PER_VALUE / columns.size()));
        store = newStore();
        intake = new Intake(store);
    }

    static void read(
            ClickHouse own, Source source, TableShape shape, Span range, long allowance, Consumer<Store> consumer) {
        TableName table = source.exchanges() ? source.dataset().table() : source.localTable();
        String sql = "SELECT %s, toUInt32(%s) AS _sluice_hash, toUInt8(%s) FROM %s WHERE %s ORDER BY _sluice_hash"
                .formatted(
                        shape.select(),
                        shape.userHash(),
                        source.misplaced(),
                        shape.from(table),
                        shape.where(source, range));
        Pieces pieces = new Pieces(shape.columns(), allowance, consumer);
        TableShape.reading(own)
                .read(sql, "Native", in -> {
                    for (NativeReader blocks = new NativeReader(in);
                            blocks.next();
                            blocks.block().clear()) {
                        pieces.take(blocks.block());
                    }
                    return pieces;
                })
                .finish();
    }

    private void take(Block block) {
        FixedVector hashes = block.fixed(columns.size());
        FixedVector misplaced = block.fixed(columns.size() + 1);
        int from = 0;
        for (int row = 0; row < block.rows(); lastHash = hashes.getBits(row++), rows++) {
            if (misplaced.getBits(row) != 0) {
                throw new Source.Scattered();
            }
            if (rows >= pieceRows && hashes.getBits(row) != lastHash) {
                add(block, from, row);
                finish();
                from = row;
            }
        }
        add(block, from, block.rows());
    }

    private void add(Block block, int from, int to) {
        int[] origins = new int[block.rows()];
        Arrays.fill(origins, Intake.SKIP);
        Arrays.fill(origins, from, to, 0);
        intake.add(block, block.fixed(columns.size()), origins);
    }

    private void finish() {
        store.commit(Map.of(), intake.runs());
        consumer.accept(store);
        store = newStore();
        intake = new Intake(store);
        rows = 0;
    }

    private Store newStore() {
        Store fresh = new Store(columns, Long.MIN_VALUE, () -> Long.MAX_VALUE);
        fresh.origins().create();
        return fresh;
    }
}
