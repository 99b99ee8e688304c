package io.sluice.core.protocol;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.Digest;
import io.sluice.core.part.Codec;
import io.sluice.core.part.PartLayout;
import io.sluice.core.part.PartSink;
import io.sluice.core.part.PartWriter;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.vector.Block;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PartStreamTest {
    private static final PartSink DISCARD = new PartSink() {
        @Override
        public void beginFile(String name) {}

        @Override
        public void write(byte[] bytes, int from, int length) {}

        @Override
        public void endFile(Digest digest) {}
    };

    @Test
    void everyTruncationAndEveryFlippedBitIsRefused() throws IOException {
        Block block = Block.empty(List.of(new Column("n", IntegerType.UINT32)));
        block.fixed(0).add(7);
        PartLayout layout = new PartLayout(
                block.columns(), List.of("UInt32"), List.of(Codec.LZ4), Codec.LZ4, Set.of(), 8192, 1 << 20, 0);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        PartStream.write(
                out,
                sink -> new PartWriter(layout, block, new int[] {0}, List.of(), block.scalars()).write(0, 1, sink));
        byte[] whole = out.toByteArray();

        PartStream.read(new ByteArrayInputStream(whole), DISCARD);
        for (int at = 0; at < whole.length; at++) {
            assertRefused(Arrays.copyOf(whole, at));
            for (int bit = 0; bit < 8; bit++) {
                byte[] flipped = whole.clone();
                flipped[at] ^= (byte) (1 << bit);
                assertRefused(flipped);
            }
        }
    }

    private static void assertRefused(byte[] stream) {
        assertThatThrownBy(() -> PartStream.read(new ByteArrayInputStream(stream), DISCARD))
                .isInstanceOfAny(IOException.class, SluiceException.class);
    }
}
