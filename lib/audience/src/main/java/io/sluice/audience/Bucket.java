package io.sluice.audience;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.vector.ByteDictionary;
import io.sluice.core.vector.IntList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** All rows of one bucket, from the chunks of {@link Profiles}. */
public final class Bucket {
    final int number;

    /** Numbers the users. */
    final ByteDictionary users = new ByteDictionary();

    final ByteDictionary tags = new ByteDictionary();

    /** Each is a tag's number in four bytes, and then the text. */
    final ByteDictionary values = new ByteDictionary();

    final IntList userOfRow = new IntList();

    /** Where each row's values end in {@link #entries}. */
    final IntList rowEnds = new IntList();

    final int[] entries;

    private int at;

    public Bucket(int number, List<byte[]> chunks) {
        this.number = number;
        // Each entry has a byte at least, so they never outgrow this.
        entries = new int
                [Math.toIntExact(
                        chunks.stream().mapToLong(chunk -> chunk.length).sum())];
        chunks.forEach(this::add);
    }

    int entryCount() {
        return rowStart(rowEnds.size());
    }

    private void add(byte[] chunk) {
        at = 0;
        int[] own = new int[varint(chunk) + 1];
        ByteSink key = new ByteSink();
        for (int i = 1; i < own.length; i++) {
            key.clear();
            key.writeNumber(code(tags, chunk), 4);
            int length = varint(chunk);
            key.write(chunk, at, length);
            at += length;
            own[i] = values.code(key.array(), 0, key.size());
        }
        int count = entryCount();
        while (at < chunk.length) {
            userOfRow.add(code(users, chunk));
            for (int value = varint(chunk); value != 0; value = varint(chunk)) {
                entries[count++] = own[value];
            }
            rowEnds.add(count);
        }
    }

    int tagOf(int value) {
        return Bytes.getInt(values.entries().data().array(), values.entries().start(value));
    }

    int rowStart(int row) {
        return row == 0 ? 0 : rowEnds.get(row - 1);
    }

    /**
     * The users that have no position, with those next to each other that share the values of the tags that have fewest.
     * Handed out in that order, their positions make runs, which a bitmap stores and combines almost for nothing.
     */
    int[] clustered(int[] positions) {
        long[] counts = new long[tags.size()];
        long[] weights = new long[values.size()];
        Arrays.setAll(weights, value -> ++counts[tagOf(value)]);
        long[] strides = new long[counts.length];
        long stride = 1L << 31;
        for (int tag : IntStream.range(0, counts.length)
                .boxed()
                .sorted(Comparator.comparingLong(tag -> counts[tag]))
                .toList()) {
            stride /= counts[tag] + 1;
            strides[tag] = stride;
        }
        Arrays.setAll(weights, value -> weights[value] * strides[tagOf(value)]);
        long[] keys = new long[positions.length];
        for (int row = 0; row < userOfRow.size(); row++) {
            for (int entry = rowStart(row); entry < rowEnds.get(row); entry++) {
                keys[userOfRow.get(row)] += weights[entries[entry]];
            }
        }
        return IntStream.range(0, positions.length)
                .filter(user -> positions[user] < 0)
                .mapToLong(user -> keys[user] << 32 | user)
                .sorted()
                .mapToInt(key -> (int) key)
                .toArray();
    }

    private int code(ByteDictionary dictionary, byte[] chunk) {
        int length = varint(chunk);
        at += length;
        return dictionary.code(chunk, at - length, length);
    }

    private int varint(byte[] chunk) {
        // Lengths of one and two bytes alternate at random, so they are told apart without a branch.
        int first = chunk[at];
        int second = chunk[Math.min(at + 1, chunk.length - 1)];
        if ((first & second) >= 0) {
            int more = first >> 7;
            at += 1 - more;
            return (first & 0x7F) | ((second << 7) & more);
        }
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = chunk[at++];
            value |= (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }
}
