package io.sluice.core.part;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.bytes.CityHash;
import io.sluice.core.bytes.Hash128;
import java.io.IOException;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/**
 * ClickHouse's unit of compression: the CityHash of all that follows; a method byte; u32 the payload's size plus 9;
 * u32 the raw size; the payload.
 */
final class CompressedBlock {
    static final int MAX_RAW_BYTES = 1 << 20;

    private static final int HASH_BYTES = 16;
    private static final int HEADER_BYTES = 9;
    private static final int NONE = 0x02;
    private static final int LZ4 = 0x82;
    private static final int ZSTD = 0x90;
    private static final LZ4Compressor LZ4_COMPRESSOR =
            LZ4Factory.fastestInstance().fastCompressor();

    private CompressedBlock() {}

    static void write(Codec codec, byte[] raw, int from, int length, ByteSink out) {
        int room = length + length / 128 + 512;
        byte[] target = out.reserve(HASH_BYTES + HEADER_BYTES + room);
        int header = out.size() + HASH_BYTES;
        int payload = header + HEADER_BYTES;
        int size;
        if (codec.method() == Codec.Method.LZ4) {
            target[header] = (byte) LZ4;
            size = LZ4_COMPRESSOR.compress(raw, from, length, target, payload, room);
        } else if (codec.method() == Codec.Method.ZSTD) {
            target[header] = (byte) ZSTD;
            size = (int) Zstd.compressByteArray(target, payload, room, raw, from, length, codec.level());
        } else {
            target[header] = NONE;
            System.arraycopy(raw, from, target, payload, length);
            size = length;
        }
        Bytes.putInt(target, header + 1, HEADER_BYTES + size);
        Bytes.putInt(target, header + 5, length);
        Hash128 hash = CityHash.hash(target, header, HEADER_BYTES + size);
        Bytes.putLong(target, out.size(), hash.low());
        Bytes.putLong(target, out.size() + 8, hash.high());
        out.advance(HASH_BYTES + HEADER_BYTES + size);
    }

    /** Appends one block's raw bytes. */
    static void read(ByteSource in, ByteSink out) throws IOException {
        Hash128 hash = Hash128.read(in);
        ByteSink block = new ByteSink();
        in.readInto(block, HEADER_BYTES);
        int size = Bytes.getInt(block.array(), 1) - HEADER_BYTES;
        int rawSize = Bytes.getInt(block.array(), 5);
        if (size < 0 || size > 2 * MAX_RAW_BYTES || rawSize < 0 || rawSize > MAX_RAW_BYTES) {
            throw new IOException("a compressed block has an impossible size");
        }
        in.readInto(block, size);
        if (!CityHash.hash(block.array(), 0, block.size()).equals(hash)) {
            throw new IOException("a compressed block does not match its hash");
        }
        byte[] target = out.reserve(rawSize);
        try {
            switch (block.array()[0] & 0xFF) {
                case LZ4 ->
                    out.advance(LZ4Factory.safeInstance()
                            .safeDecompressor()
                            .decompress(block.array(), HEADER_BYTES, size, target, out.size(), rawSize));
                case ZSTD ->
                    out.advance((int)
                            Zstd.decompressByteArray(target, out.size(), rawSize, block.array(), HEADER_BYTES, size));
                case NONE -> out.write(block.array(), HEADER_BYTES, size);
                default -> throw new IOException("a compressed block has an unknown method");
            }
        } catch (LZ4Exception | ZstdException e) {
            throw new IOException("a compressed block is damaged", e);
        }
    }
}
