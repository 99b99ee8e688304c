package io.sluice.audience;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.type.Column;
import io.sluice.core.value.ValueWriter;
import io.sluice.core.vector.ByteDictionary;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ScalarVector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * Sorts users and their tags' values into a chunk for each bucket, which a {@link Bucket} reads.
 *
 * <p>A chunk is a varint count of values, each as a tag's name and a text; and then rows, each an id behind its length, the
 * numbers of its values counted from 1, and a 0.
 */
public final class Profiles {
    private static final int FULL_BYTES = 32 << 20;

    private final ScalarVector id;
    private final ValueWriter idWriter;
    private final CRC32 hasher = new CRC32();
    private final ByteSink[] rows =
            Stream.generate(ByteSink::new).limit(Space.BUCKETS).toArray(ByteSink[]::new);
    private final ByteDictionary names = new ByteDictionary();
    private final List<Tag> tags = new ArrayList<>();
    private final ByteSink values = new ByteSink();
    private int valueCount;
    private ByteSink row = rows[0];
    private long bytes;

    /** @param numbers of each of its texts, among all values */
    private record Tag(ByteDictionary texts, IntList numbers) {
        Tag() {
            this(new ByteDictionary(), new IntList());
        }
    }

    public Profiles(Column idColumn) {
        id = ScalarVector.of(idColumn.type());
        idWriter = ValueWriter.of(idColumn.type(), id, "UTC");
    }

    /** Takes the id of the next row, and checks that it fits the type. */
    public ValueWriter idWriter() {
        return idWriter;
    }

    public int tag(byte[] name, int from, int length) {
        int tag = names.code(name, from, length);
        if (tag == tags.size()) {
            tags.add(new Tag());
        }
        return tag;
    }

    /** For the id that {@link #idWriter} was given. */
    public void beginRow() {
        beginRow(id, 0);
        id.clear();
    }

    void beginRow(ScalarVector ids, int at) {
        int length = Ids.length(ids, at);
        row = rows[Space.bucketOf(hasher, Ids.array(ids), Ids.start(ids, at), length)];
        row.writeVarint(length);
        row.write(Ids.array(ids), Ids.start(ids, at), length);
        bytes += length + 2L;
    }

    public void addValue(int tag, byte[] text, int from, int length) {
        Tag own = tags.get(tag);
        int code = own.texts.code(text, from, length);
        if (code == own.numbers.size()) {
            own.numbers.add(++valueCount);
            names.entries().writeValue(tag, values);
            own.texts.entries().writeValue(code, values);
            bytes += (long) Space.BUCKETS * length;
        }
        row.writeVarint(own.numbers.get(code));
        bytes++;
    }

    /** Returns whether it is time to {@link #drain}. */
    public boolean endRow() {
        row.writeByte(0);
        return bytes >= FULL_BYTES;
    }

    /** A chunk for each bucket, in order. */
    public List<byte[]> drain() {
        List<byte[]> chunks = new ArrayList<>();
        ByteSink chunk = new ByteSink();
        for (ByteSink own : rows) {
            chunk.clear();
            chunk.writeVarint(valueCount);
            chunk.write(values.array(), 0, values.size());
            chunk.write(own.array(), 0, own.size());
            chunks.add(chunk.toByteArray());
            own.clear();
        }
        tags.replaceAll(full -> new Tag());
        values.clear();
        valueCount = 0;
        bytes = 0;
        return chunks;
    }
}
