package io.sluice.audience;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.ScalarVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Sorts users and their tags' values into a chunk for each bucket, which a {@link Bucket} reads.
 *
 * <p>A chunk has the {@link Values}, and then rows: each an id behind its length, the numbers of its values, and a 0.
 */
public final class Profiles {
    private static final int FULL_BYTES = 16 << 20;

    private final boolean isLong;
    private final CRC32 hasher = new CRC32();
    private final ByteSink[] rows =
            Stream.generate(ByteSink::new).limit(Space.BUCKETS).toArray(ByteSink[]::new);
    private Values values = new Values();

    /** @param isLong whether the second column names the tag of the third */
    public Profiles(boolean isLong) {
        this.isLong = isLong;
    }

    /** The column in which {@link #add} takes a tag of this type. */
    public static Column column(String name, String type, boolean several) {
        String one = type.equals("String") ? "LowCardinality(Nullable(String))" : "Nullable(" + type + ")";
        return new Column(name, DataType.parse(several ? "Array(" + one + ")" : one));
    }

    /**
     * @param block the ids, and then a {@link #column} for each tag
     * @return whether it is time to {@link #drain}
     */
    public boolean add(Block block) {
        int first = isLong ? 2 : 1;
        int[][] numbers = new int[block.columns().size() - first][];
        int[][] offsets = new int[numbers.length][];
        for (int i = 0; i < numbers.length; i++) {
            Column column = block.columns().get(first + i);
            ColumnVector cells = block.vectors().get(first + i);
            DataType type = column.type();
            if (cells instanceof ListVector lists) {
                offsets[i] = lists.offsets();
                cells = lists.children().get(0);
                type = ((DataType.ArrayType) type).element();
            }
            numbers[i] = isLong
                    ? values.numbers(tagNames(block, offsets[i]), cells, type)
                    : values.numbers(column.name(), cells, type);
        }
        ScalarVector ids = block.scalar(0);
        byte[] idBytes = Ids.array(ids);
        for (int row = 0, count = block.rows(); row < count; row++) {
            int start = Ids.start(ids, row);
            int length = Ids.length(ids, row);
            ByteSink out = rows[Space.bucketOf(hasher, idBytes, start, length)];
            out.writeVarint(length);
            out.write(idBytes, start, length);
            for (int i = 0; i < numbers.length; i++) {
                int[] own = offsets[i];
                if (own == null) {
                    write(numbers[i][row], out);
                } else {
                    for (int cell = own[row]; cell < own[row + 1]; cell++) {
                        write(numbers[i][cell], out);
                    }
                }
            }
            out.writeByte(0);
        }
        return Stream.of(rows).mapToLong(ByteSink::size).sum() + Space.BUCKETS * values.bytes() >= FULL_BYTES;
    }

    /** A chunk for each bucket, in order. */
    public List<byte[]> drain() {
        List<byte[]> chunks = new ArrayList<>();
        ByteSink chunk = new ByteSink();
        for (ByteSink own : rows) {
            chunk.clear();
            values.write(chunk);
            chunk.write(own.array(), 0, own.size());
            chunks.add(chunk.toByteArray());
            own.clear();
        }
        values = new Values();
        return chunks;
    }

    /** A varint, or nothing for NULL. Lengths of one and two bytes alternate at random, so they take no branch. */
    private static void write(int number, ByteSink out) {
        if (number >= 1 << 14) {
            out.writeVarint(number);
            return;
        }
        int more = (127 - number) >>> 31;
        Bytes.putShort(out.reserve(2), out.size(), (short) ((number & 0x7F) | (more << 7) | (number >>> 7 << 8)));
        out.advance(Math.min(1, number) + more);
    }

    /** For each of a long table's values. */
    private static IntFunction<String> tagNames(Block block, int @Nullable [] offsets) {
        DictionaryVector tags = (DictionaryVector) ((NullableVector) block.scalar(1)).values();
        String[] known = new String[tags.keys().size()];
        Arrays.setAll(known, tags.keys()::getString);
        List<String> names = new ArrayList<>();
        for (int row = 0; row < block.rows(); row++) {
            if (known[tags.codes().get(row)].isEmpty()) {
                throw new SluiceException(
                        "a row has no " + block.columns().get(1).name());
            }
            names.addAll(Collections.nCopies(
                    offsets == null ? 1 : offsets[row + 1] - offsets[row],
                    known[tags.codes().get(row)]));
        }
        return names::get;
    }
}
