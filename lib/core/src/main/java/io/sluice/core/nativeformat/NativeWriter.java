package io.sluice.core.nativeformat;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.type.DataType.LowCardinalityType;
import io.sluice.core.type.UnsupportedTypeException;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.StringVector;
import java.io.IOException;
import java.io.OutputStream;

public final class NativeWriter {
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
        } else if (vector instanceof DictionaryVector coded) {
            long flags = LowCardinalityFormat.flags(
                    LowCardinalityFormat.OWN_KEYS, coded.keys().size());
            small.writeLong(flags);
            small.writeLong(coded.keys().size());
            writeValues(type.unwrapped(), coded.keys(), small, out);
            LowCardinalityFormat.writeIndexes(coded.codes().array(), 0, coded.size(), flags, small);
        } else if (type instanceof LowCardinalityType) {
            throw new UnsupportedTypeException(type.name());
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
