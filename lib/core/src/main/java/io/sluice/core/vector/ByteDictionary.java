package io.sluice.core.vector;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.Bytes;
import java.util.Arrays;

/** Numbers byte strings from 0, in the order first seen. */
public final class ByteDictionary {
    private static final int MAX_ENTRIES = 1 << 29;

    private final StringVector entries = new StringVector();
    /** Two words an entry: its first bytes, and the next seven with its length. Up to 15 bytes, they are the key. */
    private long[] prefixes = new long[32];
    /** Open addressing; a slot holds a code plus one. */
    private int[] slots = new int[64];

    public StringVector entries() {
        return entries;
    }

    public int size() {
        return entries.size();
    }

    public long usedBytes() {
        return entries.usedBytes() + 32L * size();
    }

    /** The string's code, which is the former {@link #size} if it is new. */
    public int code(byte[] source, int from, int length) {
        return probe(source, from, length, true);
    }

    /** The string's code, or -1. */
    public int find(byte[] source, int from, int length) {
        return probe(source, from, length, false);
    }

    private int probe(byte[] source, int from, int length, boolean adds) {
        long head = Bytes.getUnsigned(source, from, Math.min(length, 8));
        long next = (long) Math.min(length, 255) << 56;
        if (length > 8) {
            next |= Bytes.getUnsigned(source, from + 8, Math.min(length - 8, 7));
        }
        int mask = slots.length - 1;
        for (int slot = hash(head, next, source, from, length) & mask; ; slot = (slot + 1) & mask) {
            int code = slots[slot] - 1;
            if (code < 0) {
                return adds ? insert(slot, head, next, source, from, length) : -1;
            }
            if (prefixes[2 * code] == head
                    && prefixes[2 * code + 1] == next
                    && (length < 16 || matches(code, source, from, length))) {
                return code;
            }
        }
    }

    private boolean matches(int code, byte[] source, int from, int length) {
        return Arrays.equals(
                entries.data().array(), entries.start(code), entries.end(code), source, from, from + length);
    }

    private int insert(int slot, long head, long next, byte[] source, int from, int length) {
        int code = size();
        if (code == MAX_ENTRIES) {
            throw new SluiceException("a column has over " + MAX_ENTRIES + " distinct values");
        }
        if (2 * code == prefixes.length) {
            prefixes = Arrays.copyOf(prefixes, 2 * prefixes.length);
        }
        prefixes[2 * code] = head;
        prefixes[2 * code + 1] = next;
        entries.add(source, from, length);
        slots[slot] = code + 1;
        // Small tables stay sparse, since every collision is a mispredicted branch.
        if (size() > slots.length / (slots.length < 1 << 13 ? 16 : 2)) {
            rehash();
        }
        return code;
    }

    private void rehash() {
        slots = new int[2 * slots.length];
        int mask = slots.length - 1;
        for (int code = 0; code < size(); code++) {
            int start = entries.start(code);
            int slot = hash(
                    prefixes[2 * code],
                    prefixes[2 * code + 1],
                    entries.data().array(),
                    start,
                    entries.end(code) - start);
            while (slots[slot & mask] != 0) {
                slot++;
            }
            slots[slot & mask] = code + 1;
        }
    }

    private static int hash(long head, long next, byte[] source, int from, int length) {
        long hash = scramble(scramble(head) + next);
        for (int at = 15; at < length; at += 8) {
            hash = scramble(hash + Bytes.getLong(source, from + Math.min(at, length - 8)));
        }
        return (int) hash;
    }

    private static long scramble(long value) {
        long product = value * 0x9E3779B97F4A7C15L;
        return product ^ (product >>> 32);
    }
}
