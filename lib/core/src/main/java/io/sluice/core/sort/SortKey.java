package io.sluice.core.sort;

import io.sluice.core.bytes.Bytes;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.ScalarVector;
import io.sluice.core.vector.StringVector;
import java.util.Arrays;
import java.util.List;

/** A column seen as a series of unsigned 64-bit words, of which the first that differs decides the order. */
interface SortKey {
    /** Sets {@code words[i]} to the given word of row {@code rows[i]}, for i in {@code [from, to)}. */
    void load(int[] rows, int from, int to, int depth, long[] words);

    /** Whether rows that agree up to this word, whose value is given, may still differ in a later one. */
    boolean continues(int depth, long word);

    static List<SortKey> of(ScalarVector vector) {
        if (vector instanceof NullableVector nullable) {
            // The engine leaves any value under a NULL; those must tie.
            ScalarVector values = nullable.values();
            SortKey inner = of(values).get(0);
            return List.of(new FixedKey(nullable.nulls()), new UnlessNull(nullable, inner));
        }
        if (vector instanceof DictionaryVector coded) {
            return List.of(RankKey.of(coded));
        }
        return List.of(
                vector instanceof FixedVector fixed ? new FixedKey(fixed) : new StringKey((StringVector) vector));
    }

    record Reversed(SortKey inner) implements SortKey {
        @Override
        public void load(int[] rows, int from, int to, int depth, long[] words) {
            inner.load(rows, from, to, depth, words);
            for (int i = from; i < to; i++) {
                words[i] = ~words[i];
            }
        }

        @Override
        public boolean continues(int depth, long word) {
            return inner.continues(depth, ~word);
        }
    }

    record FixedKey(FixedVector vector) implements SortKey {
        @Override
        public void load(int[] rows, int from, int to, int depth, long[] words) {
            vector.orderedWords(rows, from, to - from, depth, words, from);
        }

        @Override
        public boolean continues(int depth, long word) {
            return depth + 1 < vector.words();
        }
    }

    /** Seven bytes a word, and in its lowest byte how many are left, up to eight: so a prefix sorts first. */
    record StringKey(StringVector vector) implements SortKey {
        @Override
        public void load(int[] rows, int from, int to, int depth, long[] words) {
            byte[] data = vector.data().array();
            for (int i = from; i < to; i++) {
                int at = vector.start(rows[i]) + 7 * depth;
                int left = vector.end(rows[i]) - at;
                words[i] = Long.reverseBytes(Bytes.getUnsigned(data, at, Math.min(left, 7))) | Math.min(left, 8);
            }
        }

        @Override
        public boolean continues(int depth, long word) {
            return (word & 0xFF) == 8;
        }
    }

    record RankKey(int[] codes, int[] rankOfCode) implements SortKey {
        static RankKey of(DictionaryVector vector) {
            int count = vector.keys().size();
            int[] ordered = new RowSorter().sort(List.of(vector.keys()), count);
            int[] ranks = new int[count];
            for (int rank = 0; rank < count; rank++) {
                ranks[ordered[rank]] = rank;
            }
            return new RankKey(vector.codes().array(), ranks);
        }

        @Override
        public void load(int[] rows, int from, int to, int depth, long[] words) {
            for (int i = from; i < to; i++) {
                words[i] = rankOfCode[codes[rows[i]]];
            }
        }

        @Override
        public boolean continues(int depth, long word) {
            return false;
        }
    }

    /** Follows a key on the NULL flags, so a range is either all NULL or not at all. */
    record UnlessNull(NullableVector vector, SortKey inner) implements SortKey {
        @Override
        public void load(int[] rows, int from, int to, int depth, long[] words) {
            if (vector.isNull(rows[from])) {
                Arrays.fill(words, from, to, 0);
            } else {
                inner.load(rows, from, to, depth, words);
            }
        }

        @Override
        public boolean continues(int depth, long word) {
            return inner.continues(depth, word);
        }
    }
}
