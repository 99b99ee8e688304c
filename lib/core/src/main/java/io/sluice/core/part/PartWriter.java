package io.sluice.core.part;

import static java.util.stream.Collectors.joining;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.sql.Sql;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.Coded;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ScalarVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.UUID;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

/**
 * Writes ranges of a sorted block as parts. Beside the columns' streams, a part has:
 *
 * <ul>
 *   <li>{@code primary.idx}: as RowBinary, the key of each granule's first row and then of the last row
 *   <li>{@code partition.dat}: the partition's value
 *   <li>{@code minmax_<column>.idx}: the least and greatest value of each column that the partition key reads
 *   <li>{@code uuid.txt}: a random identity. It tells the part from any with the same rows, which a Replicated table
 *       would otherwise skip as a duplicate.
 *   <li>{@code count.txt}, {@code columns.txt}, {@code default_compression_codec.txt} and the {@link Checksums}
 * </ul>
 */
public final class PartWriter {
    private final PartLayout layout;
    private final Block block;
    private final int[] order;
    private final List<ScalarVector> partitionKey;
    private final List<ScalarVector> primaryKey;
    private final long rowBytes;
    private final int granuleRows;
    private final IdentityHashMap<ColumnVector, Coded> dictionaries = new IdentityHashMap<>();

    /** @param order the block's rows, sorted by the table's key within each range that will be written */
    public PartWriter(
            PartLayout layout,
            Block block,
            int[] order,
            List<ScalarVector> partitionKey,
            List<ScalarVector> primaryKey) {
        List<ColumnVector> all = new ArrayList<>(block.vectors());
        all.addAll(partitionKey);
        all.addAll(primaryKey);
        if (!block.columns().equals(layout.columns())
                || all.stream().anyMatch(vector -> vector.size() != block.rows())) {
            throw new IllegalStateException("the block does not have the table's columns, all of one length");
        }
        this.layout = layout;
        this.block = block;
        this.order = order;
        this.partitionKey = partitionKey;
        this.primaryKey = primaryKey;
        this.rowBytes = Math.max(1, block.usedBytes() / Math.max(1, block.rows()));
        this.granuleRows = (int) Math.max(1, Math.min(layout.granuleMaxRows(), layout.granuleMaxBytes() / rowBytes));
    }

    /** Writes the rows {@code order[from..to)}, which share one partition, and returns the part's size in bytes. */
    public long write(int from, int to, PartSink sink) throws IOException {
        if (from >= to || partitionKey.stream().anyMatch(key -> key.compare(order[from], order[to - 1]) != 0)) {
            throw new IllegalStateException("a part needs rows of exactly one partition");
        }
        Selection selection = Selection.of(order, from, to, granuleRows);
        PartOutput output = new PartOutput(sink);
        StreamWriter streams = new StreamWriter(output, selection);
        boolean wide = rowBytes * (to - from) >= layout.minWideBytes();
        if (!wide) {
            streams.writeCompact(block, layout.codecs());
        }
        for (int i = 0; i < layout.columns().size(); i++) {
            String name = layout.columns().get(i).name();
            if (wide) {
                new ColumnWriter(streams, layout.codecs().get(i), dictionaries)
                        .write(layout.columns().get(i), block.vectors().get(i), selection);
            }
            if (layout.minMaxColumns().contains(name)) {
                output.file("minmax_" + PartFiles.escape(name) + ".idx", minMax(block.scalar(i), from, to));
            }
        }
        if (!primaryKey.isEmpty()) {
            int[] positions = selection.bounds().clone();
            positions[selection.granules()]--;
            output.file("primary.idx", rowBinary(primaryKey, positions));
        }
        if (!partitionKey.isEmpty()) {
            output.file("partition.dat", rowBinary(partitionKey, from));
        }
        output.textFile(PartFiles.IDENTITY, UUID.randomUUID().toString());
        output.textFile("count.txt", Integer.toString(to - from));
        output.textFile(PartFiles.COLUMNS, columnList());
        output.textFile(PartFiles.DEFAULT_CODEC, layout.defaultCodec().sql());
        return output.finish();
    }

    private ByteSink minMax(ScalarVector column, int from, int to) {
        if (column instanceof FixedVector fixed && fixed.words() == 1) {
            // Fetched first, so that no comparison waits for memory.
            long[] words = new long[to - from];
            fixed.orderedWords(order, from, words.length, 0, words, 0);
            return extremes(column, from, to, (a, b) -> Long.compareUnsigned(words[a - from], words[b - from]));
        }
        return extremes(column, from, to, (a, b) -> column.compare(order[a], order[b]));
    }

    private ByteSink extremes(ScalarVector column, int from, int to, IntBinaryOperator comparePositions) {
        int least = from;
        int greatest = from;
        for (int i = from + 1; i < to; i++) {
            if (comparePositions.applyAsInt(i, least) < 0) {
                least = i;
            } else if (comparePositions.applyAsInt(i, greatest) > 0) {
                greatest = i;
            }
        }
        return rowBinary(List.of(column), least, greatest);
    }

    private ByteSink rowBinary(List<ScalarVector> columns, int... positions) {
        ByteSink out = new ByteSink();
        for (int position : positions) {
            columns.forEach(column -> column.writeValue(order[position], out));
        }
        return out;
    }

    private String columnList() {
        return "columns format version: 1\n" + layout.columns().size() + " columns:\n"
                + IntStream.range(0, layout.columns().size())
                        .mapToObj(i -> Sql.identifier(layout.columns().get(i).name()) + " "
                                + layout.declaredTypes().get(i) + "\n")
                        .collect(joining());
    }
}
