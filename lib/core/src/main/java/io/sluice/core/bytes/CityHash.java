package io.sluice.core.bytes;

import static io.sluice.core.bytes.Bytes.getLong;
import static java.lang.Long.rotateRight;

/** The 128-bit CityHash, version 1.0.2, which ClickHouse has frozen for its checksums. Later versions differ. */
public final class CityHash {
    private static final long K0 = 0xc3a5c85c97cb3127L;
    private static final long K1 = 0xb492b66fbe98f273L;
    private static final long K2 = 0x9ae16a3b2f90404fL;
    private static final long K3 = 0xc949d7c7509e6557L;
    private static final long MULTIPLIER = 0x9ddfea08eb382d69L;

    private CityHash() {}

    public static Hash128 hash(byte[] data, int from, int length) {
        if (length >= 16) {
            return hash(data, from + 16, length - 16, getLong(data, from) ^ K3, getLong(data, from + 8));
        }
        if (length >= 8) {
            return hash(data, from, 0, getLong(data, from) ^ (length * K0), getLong(data, from + length - 8) ^ K1);
        }
        return hash(data, from, length, K0, K1);
    }

    static Hash128 hash(byte[] data, int from, int length, long seedLow, long seedHigh) {
        if (length < 128) {
            return hashShort(data, from, length, seedLow, seedHigh);
        }
        long x = seedLow;
        long y = seedHigh;
        long z = length * K1;
        long v0 = rotateRight(y ^ K1, 49) * K1 + getLong(data, from);
        long v1 = rotateRight(v0, 42) * K1 + getLong(data, from + 8);
        long w0 = rotateRight(y + z, 35) * K1 + x;
        long w1 = rotateRight(x + getLong(data, from + 88), 53) * K1;

        int tailStart = from + (length & ~127);
        for (int at = from; at < tailStart; at += 64) {
            long mixed = (rotateRight(x + y + v0 + getLong(data, at + 16), 37) * K1) ^ w1;
            y = (rotateRight(y + v1 + getLong(data, at + 48), 42) * K1) ^ v0;
            x = rotateRight(z ^ w0, 33);
            z = mixed;
            long seed = v1 * K1;
            v0 = weakLow(data, at, seed);
            v1 = weakHigh(data, at, seed, z + w0);
            seed = x + w1;
            w0 = weakLow(data, at + 32, seed);
            w1 = weakHigh(data, at + 32, seed, y);
        }
        y += rotateRight(w0, 37) * K0 + z;
        x += rotateRight(v0 + z, 49) * K0;
        for (int end = from + length; end > tailStart; end -= 32) {
            y = rotateRight(y - x, 42) * K0 + v1;
            w0 += getLong(data, end - 16);
            x = rotateRight(x, 49) * K0 + w0;
            w0 += v0;
            v1 = weakHigh(data, end - 32, v0, v1);
            v0 = weakLow(data, end - 32, v0);
        }
        x = mix(x, v0);
        y = mix(y, w0);
        return new Hash128(mix(x + v1, w1) + y, mix(x + w1, y + v1));
    }

    private static long weakLow(byte[] data, int at, long seed) {
        return seed + getLong(data, at) + getLong(data, at + 8) + getLong(data, at + 16) + getLong(data, at + 24);
    }

    private static long weakHigh(byte[] data, int at, long seedA, long seedB) {
        long first = seedA + getLong(data, at);
        long three = first + getLong(data, at + 8) + getLong(data, at + 16);
        return rotateRight(seedB + first + getLong(data, at + 24), 21) + rotateRight(three, 44) + first;
    }

    private static Hash128 hashShort(byte[] data, int from, int length, long seedLow, long seedHigh) {
        long a = seedLow;
        long b = seedHigh;
        long c;
        long d;
        if (length <= 16) {
            a = fold(a * K1) * K1;
            c = b * K1 + hashTiny(data, from, length);
            d = fold(a + (length >= 8 ? getLong(data, from) : c));
        } else {
            c = mix(getLong(data, from + length - 8) + K1, a);
            d = mix(b + length, c + getLong(data, from + length - 16));
            a += d;
            for (int at = from; at < from + length - 16; at += 16) {
                a = (a ^ (fold(getLong(data, at) * K1) * K1)) * K1;
                b ^= a;
                c = (c ^ (fold(getLong(data, at + 8) * K1) * K1)) * K1;
                d ^= c;
            }
        }
        a = mix(a, c);
        b = mix(d, b);
        return new Hash128(a ^ b, mix(b, a));
    }

    private static long hashTiny(byte[] data, int from, int length) {
        if (length > 8) {
            long last = getLong(data, from + length - 8);
            return mix(getLong(data, from), rotateRight(last + length, length)) ^ last;
        }
        if (length >= 4) {
            return mix(length + (Bytes.getUnsigned(data, from, 4) << 3), Bytes.getUnsigned(data, from + length - 4, 4));
        }
        if (length > 0) {
            long front = (data[from] & 0xFFL) + ((data[from + length / 2] & 0xFFL) << 8);
            long back = length + ((data[from + length - 1] & 0xFFL) << 2);
            return fold((front * K2) ^ (back * K3)) * K2;
        }
        return K2;
    }

    private static long mix(long low, long high) {
        return fold((high ^ fold((low ^ high) * MULTIPLIER)) * MULTIPLIER) * MULTIPLIER;
    }

    private static long fold(long value) {
        return value ^ (value >>> 47);
    }
}
