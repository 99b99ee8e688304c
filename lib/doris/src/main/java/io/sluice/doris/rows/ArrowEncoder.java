package io.sluice.doris.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.flatbuffers.FlatBufferBuilder;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.type.DataType.BoolType;
import io.sluice.core.type.DataType.DateTimeType;
import io.sluice.core.type.DataType.DecimalType;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.type.DataType.MapType;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.StringVector;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Writes each batch as an Arrow stream of its own, since Doris holds a whole stream in memory. */
final class ArrowEncoder implements Encoder {
    private static final long MICROS = 1_000_000;
    private static final byte[] END = {-1, -1, -1, -1, 0, 0, 0, 0};

    private final ByteSink body = new ByteSink();
    /** Pairs of a length and a number of NULLs. */
    private final IntList nodes = new IntList();
    /** Pairs of an offset in the body and a length. */
    private final IntList buffers = new IntList();

    private byte @Nullable [] schema;

    @Override
    public void write(List<Cells> columns, int rows, OutputStream out) throws IOException {
        body.clear();
        nodes.truncate(0);
        buffers.truncate(0);
        if (schema == null) {
            FlatBufferBuilder builder = new FlatBufferBuilder();
            schema = message(builder, MessageHeader.Schema, new ArrowSchema(builder).of(columns));
        }
        columns.forEach(column -> add(column, rows));
        out.write(schema);
        out.write(header(rows));
        out.write(body.array(), 0, body.size());
        out.write(END);
    }

    private void add(Cells cells, int rows) {
        int start = body.size();
        nodes.add(rows);
        nodes.add(cells.mayHaveNull() ? rows - addBits(rows, row -> !cells.isNull(row)) : 0);
        endBuffer(start);
        if (cells.values instanceof ListVector list) {
            addOffsets(list.offsets(), rows);
            int elements = list.offsets()[rows];
            if (cells.type instanceof MapType) {
                nodes.add(elements);
                nodes.add(0);
                endBuffer(body.size());
            }
            cells.children.forEach(child -> add(child, elements));
        } else if (cells.values instanceof StringVector strings) {
            addStrings(strings, rows);
        } else if (cells.values instanceof FixedVector fixed) {
            addFixed(cells, fixed, rows);
        } else {
            cells.children.forEach(child -> add(child, rows));
        }
    }

    private void addFixed(Cells cells, FixedVector vector, int rows) {
        int start = body.size();
        if (cells.type instanceof BoolType) {
            var unused = addBits(rows, row -> vector.getBits(row) != 0);
        } else if (cells.type instanceof DateTimeType) {
            addTimes(cells, vector, rows);
        } else if (cells.type instanceof DecimalType && vector.widthBytes() <= 8) {
            for (int row = 0; row < rows; row++) {
                body.writeLong(cells.number(row));
                body.writeLong(cells.number(row) >> 63);
            }
        } else if (cells.type instanceof IntegerType && vector.widthBytes() > 8) {
            StringVector texts = new StringVector();
            IntStream.range(0, rows)
                    .mapToObj(row -> cells.text(row).getBytes(UTF_8))
                    .forEach(text -> texts.add(text, 0, text.length));
            addStrings(texts, rows);
            return;
        } else {
            body.write(vector.data().array(), 0, rows * vector.widthBytes());
        }
        endBuffer(start);
    }

    private void addTimes(Cells cells, FixedVector vector, int rows) {
        long microsPerTick = MICROS / cells.ticksPerSecond();
        long shift = ArrowSchema.ZONE.getTotalSeconds() * MICROS;
        for (int row = 0; row < rows; row++) {
            long micros = vector.getBits(row) * microsPerTick - shift;
            // Before 4.1, Doris takes the number for an unsigned one.
            if (micros < 0 && !cells.isNull(row)) {
                throw new NeedsJson(cells.name);
            }
            body.writeLong(Math.max(0, micros));
        }
    }

    private void addStrings(StringVector strings, int rows) {
        int offsets = body.size();
        body.reserve(4L * (rows + 1));
        body.advance(4 * (rows + 1));
        endBuffer(offsets);
        int start = body.size();
        byte[] source = strings.data().array();
        byte[] target = body.reserve(strings.data().size());
        int at = start;
        Bytes.putInt(target, offsets, 0);
        for (int row = 0; row < rows; row++) {
            int from = strings.start(row);
            int length = strings.end(row) - from;
            ByteSink.copy(source, from, target, at, length);
            at += length;
            Bytes.putInt(target, offsets + 4 * (row + 1), at - start);
        }
        body.advance(at - start);
        endBuffer(start);
    }

    private void addOffsets(int[] offsets, int rows) {
        int start = body.size();
        for (int row = 0; row <= rows; row++) {
            body.writeNumber(offsets[row], 4);
        }
        endBuffer(start);
    }

    /** Returns how many are set. */
    private int addBits(int rows, IntPredicate isSet) {
        int count = 0;
        for (int first = 0; first < rows; first += 64) {
            long word = 0;
            for (int row = first; row < Math.min(rows, first + 64); row++) {
                word |= (isSet.test(row) ? 1L : 0) << row;
            }
            body.writeLong(word);
            count += Long.bitCount(word);
        }
        return count;
    }

    private void endBuffer(int start) {
        buffers.add(start);
        buffers.add(body.size() - start);
        body.writeZeros(-body.size() & 7);
    }

    private byte[] header(int rows) {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        RecordBatch.startNodesVector(builder, nodes.size() / 2);
        for (int i = nodes.size() - 2; i >= 0; i -= 2) {
            FieldNode.createFieldNode(builder, nodes.get(i), nodes.get(i + 1));
        }
        int nodeList = builder.endVector();
        RecordBatch.startBuffersVector(builder, buffers.size() / 2);
        for (int i = buffers.size() - 2; i >= 0; i -= 2) {
            Buffer.createBuffer(builder, buffers.get(i), buffers.get(i + 1));
        }
        int bufferList = builder.endVector();
        return message(
                builder,
                MessageHeader.RecordBatch,
                RecordBatch.createRecordBatch(builder, rows, nodeList, bufferList, 0, 0));
    }

    private byte[] message(FlatBufferBuilder builder, byte kind, int header) {
        builder.finish(Message.createMessage(builder, MetadataVersion.V5, kind, header, body.size(), 0));
        byte[] bytes = builder.sizedByteArray();
        int padded = (bytes.length + 7) & -8;
        return ByteBuffer.allocate(8 + padded)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(-1)
                .putInt(padded)
                .put(bytes)
                .array();
    }
}
