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
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Writes the Native format, and a Compact part's granules, which differ only in how they give the ends of lists. */
public final class NativeWriter {
    private static final long BLOCK_BYTES = 4 << 20;

    private final ByteSink small = new ByteSink();
    private final OutputStream out;
    private final boolean givesLengths;

    private NativeWriter(OutputStream out, boolean givesLengths) {
        this.out = out;
        this.givesLengths = givesLengths;
    }

    /** Writes one block. The big arrays go to the stream as they are, without a copy. */
    public static void write(Block block, OutputStream out) throws IOException {
        NativeWriter writer = new NativeWriter(out, false);
        writer.small.writeVarint(block.columns().size());
        writer.small.writeVarint(block.rows());
        for (int i = 0; i < block.columns().size(); i++) {
            Column column = block.columns().get(i);
            writer.small.writeString(column.name());
            writer.small.writeString(column.type().name());
            if (block.rows() > 0) {
                writer.writeColumn(column.type(), block.vectors().get(i));
            }
        }
        writer.flush();
    }

    /** One column of one granule of a Compact part. */
    public static byte[] granule(DataType type, ColumnVector vector) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        NativeWriter writer = new NativeWriter(bytes, true);
        writer.writeColumn(type, vector);
        writer.flush();
        return bytes.toByteArray();
    }

    /** Writes {@code rows[from..to)} of a block, as blocks of a few megabytes. */
    public static void write(Block block, int[] rows, int from, int to, OutputStream out) throws IOException {
        long step = Math.max(1, BLOCK_BYTES / Math.max(1, block.usedBytes() / Math.max(1, block.rows())));
        for (long at = from; at < to; at += step) {
            write(block.gather(rows, (int) at, (int) Math.min(to, at + step)), out);
        }
    }

    private void writeColumn(DataType type, ColumnVector vector) throws IOException {
        for (int n = LowCardinalityFormat.versionsIn(type); n > 0; n--) {
            small.writeLong(LowCardinalityFormat.VERSION);
        }
        writeValues(type, vector);
    }

    private void writeValues(DataType type, ColumnVector vector) throws IOException {
        if (vector.size() == 0) {
            return;
        }
        if (vector instanceof ListVector list) {
            for (int row = 1; row <= list.size(); row++) {
                small.writeLong(givesLengths ? list.length(row - 1) : list.offsets()[row]);
            }
            for (int i = 0; i < list.children().size(); i++) {
                writeValues(type.children().get(i), list.children().get(i));
            }
        } else if (vector instanceof TupleVector tuple) {
            for (int i = 0; i < tuple.children().size(); i++) {
                writeValues(type.children().get(i), tuple.children().get(i));
            }
        } else if (type instanceof LowCardinalityType) {
            Coded coded = Coded.of(type, (ScalarVector) vector);
            long flags = LowCardinalityFormat.flags(
                    LowCardinalityFormat.OWN_KEYS, coded.keys().size());
            small.writeLong(flags);
            small.writeLong(coded.keys().size());
            writeValues(type.unwrapped(), coded.keys());
            LowCardinalityFormat.writeIndexes(coded.codes(), 0, vector.size(), flags, small);
        } else if (vector instanceof NullableVector nullable) {
            writeValues(IntegerType.UINT8, nullable.nulls());
            writeValues(type.unwrapped(), nullable.values());
        } else {
            flush();
            ByteSink values = vector instanceof FixedVector fixed ? fixed.data() : ((StringVector) vector).data();
            out.write(values.array(), 0, values.size());
        }
    }

    private void flush() throws IOException {
        out.write(small.array(), 0, small.size());
        small.clear();
    }
}
