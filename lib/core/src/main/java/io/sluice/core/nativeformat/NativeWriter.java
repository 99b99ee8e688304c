package io.sluice.core.nativeformat;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.type.DataType.LowCardinalityType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.Coded;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.ScalarVector;
import io.sluice.core.vector.StringVector;
import io.sluice.core.vector.TupleVector;
import java.io.IOException;
import java.io.OutputStream;

public final class NativeWriter {
    private static final long BLOCK_BYTES = 4 << 20;

    private NativeWriter() {}

    /** Writes one block. The big arrays go to the stream as they are, without a copy. */
    public static void write(Block block, OutputStream out) throws IOException {
        ByteSink small = new ByteSink();
        small.writeVarint(block.columns().size());
        small.writeVarint(block.rows());
        for (int i = 0; i < block.columns().size(); i++) {
            Column column = block.columns().get(i);
            small.writeString(column.name());
            small.writeString(column.type().name());
            if (block.rows() > 0) {
                for (int n = LowCardinalityFormat.versionsIn(column.type()); n > 0; n--) {
                    small.writeLong(LowCardinalityFormat.VERSION);
                }
                writeValues(column.type(), block.vectors().get(i), small, out);
            }
        }
        send(small, out);
    }

    /** Writes {@code rows[from..to)} of a block, as blocks of a few megabytes. */
    public static void write(Block block, int[] rows, int from, int to, OutputStream out) throws IOException {
        long step = Math.max(1, BLOCK_BYTES / Math.max(1, block.usedBytes() / Math.max(1, block.rows())));
        for (long at = from; at < to; at += step) {
            write(block.gather(rows, (int) at, (int) Math.min(to, at + step)), out);
        }
    }

    private static void writeValues(DataType type, ColumnVector vector, ByteSink small, OutputStream out)
            throws IOException {
        if (vector.size() == 0) {
            return;
        }
        if (vector instanceof ListVector list) {
            for (int row = 1; row <= list.size(); row++) {
                small.writeLong(list.offsets()[row]);
            }
            for (int i = 0; i < list.children().size(); i++) {
                writeValues(type.children().get(i), list.children().get(i), small, out);
            }
        } else if (vector instanceof TupleVector tuple) {
            for (int i = 0; i < tuple.children().size(); i++) {
                writeValues(type.children().get(i), tuple.children().get(i), small, out);
            }
        } else if (type instanceof LowCardinalityType) {
            Coded coded = Coded.of(type, (ScalarVector) vector);
            long flags = LowCardinalityFormat.flags(
                    LowCardinalityFormat.OWN_KEYS, coded.keys().size());
            small.writeLong(flags);
            small.writeLong(coded.keys().size());
            writeValues(type.unwrapped(), coded.keys(), small, out);
            LowCardinalityFormat.writeIndexes(coded.codes(), 0, vector.size(), flags, small);
        } else if (vector instanceof NullableVector nullable) {
            writeValues(IntegerType.UINT8, nullable.nulls(), small, out);
            writeValues(type.unwrapped(), nullable.values(), small, out);
        } else {
            send(small, out);
            small.clear();
            send(vector instanceof FixedVector fixed ? fixed.data() : ((StringVector) vector).data(), out);
        }
    }

    private static void send(ByteSink bytes, OutputStream out) throws IOException {
        out.write(bytes.array(), 0, bytes.size());
    }
}
