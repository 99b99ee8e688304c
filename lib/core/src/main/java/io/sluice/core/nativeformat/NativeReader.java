package io.sluice.core.nativeformat;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.LowCardinalityType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.ScalarVector;
import io.sluice.core.vector.StringVector;
import io.sluice.core.vector.TupleVector;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads a result's blocks into one set of vectors, which the caller may clear between blocks. */
public final class NativeReader {
    private static final int MAX_COLUMNS = 100_000;
    private static final int MAX_NAME_BYTES = 1 << 22;

    private final ByteSource in;
    private final List<Column> columns = new ArrayList<>();
    private final List<ColumnVector> vectors = new ArrayList<>();
    private final ByteSink indexes = new ByteSink();

    public NativeReader(InputStream in) {
        this.in = new ByteSource(in);
    }

    /** Reads a result that has the block's types into that block. */
    public NativeReader(InputStream in, Block target) {
        this(in);
        columns.addAll(target.columns());
        vectors.addAll(target.vectors());
    }

    /** All of a result. One without rows has no columns either. */
    public static Block readAll(InputStream in) throws IOException {
        return new NativeReader(in).readRest();
    }

    public Block readRest() throws IOException {
        while (next()) {
            // each block is appended
        }
        return block();
    }

    /** Whether a result's type is the given one. Over HTTP the server leaves the time zone out of a DateTime's name. */
    public static boolean sameType(DataType type, String nameInResult) {
        return nameInResult.equals(type.name())
                || (nameInResult.equals("DateTime") && type.name().startsWith("DateTime("));
    }

    public Block block() {
        return new Block(columns, vectors);
    }

    /** Appends the next block to {@link #block}, or returns false at the end. */
    public boolean next() throws IOException {
        if (in.atEnd()) {
            return false;
        }
        int columnCount = in.readCount(MAX_COLUMNS);
        int rows = in.readCount(Integer.MAX_VALUE);
        boolean first = columns.isEmpty();
        if (!first && columnCount != columns.size()) {
            throw new IOException("the result broke off");
        }
        for (int i = 0; i < columnCount; i++) {
            String name = in.readString(MAX_NAME_BYTES);
            String typeName = in.readString(MAX_NAME_BYTES);
            if (first) {
                columns.add(new Column(name, DataType.parse(typeName)));
                vectors.add(ColumnVector.of(columns.get(i).type()));
            }
            DataType type = columns.get(i).type();
            if (!sameType(type, typeName)) {
                throw new IOException("the result has " + typeName + " where " + type.name() + " was expected");
            }
            if (rows > 0) {
                for (int n = LowCardinalityFormat.versionsIn(type); n > 0; n--) {
                    in.readLong();
                }
                readValues(type, vectors.get(i), rows);
            }
        }
        return true;
    }

    private void readValues(DataType type, ColumnVector vector, int rows) throws IOException {
        if (type instanceof LowCardinalityType) {
            for (int left = rows; left > 0; ) {
                left -= readRun(type, (ScalarVector) vector);
            }
        } else if (vector instanceof ListVector list) {
            int elements = 0;
            for (int row = 0; row < rows; row++) {
                int end = Math.toIntExact(in.readLong());
                list.add(end - elements);
                elements = end;
            }
            for (int i = 0; i < list.children().size(); i++) {
                readValues(type.children().get(i), list.children().get(i), elements);
            }
        } else if (vector instanceof TupleVector tuple) {
            for (int i = 0; i < tuple.children().size(); i++) {
                readValues(type.children().get(i), tuple.children().get(i), rows);
            }
        } else if (vector instanceof NullableVector nullable) {
            in.readInto(nullable.nulls().data(), rows);
            readValues(type.unwrapped(), nullable.values(), rows);
        } else if (vector instanceof FixedVector fixed) {
            in.readInto(fixed.data(), (long) rows * fixed.widthBytes());
        } else {
            for (int row = 0; row < rows; row++) {
                ((StringVector) vector).read(in);
            }
        }
    }

    private int readRun(DataType type, ScalarVector vector) throws IOException {
        int width = LowCardinalityFormat.indexBytes(in.readLong());
        ScalarVector keys = ScalarVector.of(type.unwrapped());
        readValues(type.unwrapped(), keys, Math.toIntExact(in.readLong()));
        int rows = Math.toIntExact(in.readLong());
        indexes.clear();
        in.readInto(indexes, (long) rows * width);
        if (vector instanceof DictionaryVector coded) {
            int[] keyOfRow = new int[rows];
            Arrays.setAll(keyOfRow, row -> index(row, width));
            coded.addAll((StringVector) keys, keyOfRow, rows);
            return rows;
        }
        for (int row = 0; row < rows; row++) {
            int key = index(row, width);
            if (!(vector instanceof NullableVector nullable)) {
                vector.addFrom(keys, key);
            } else if (key == 0) {
                nullable.addZero();
            } else {
                nullable.values().addFrom(keys, key);
            }
        }
        return rows;
    }

    private int index(int row, int width) {
        return (int) Bytes.getUnsigned(indexes.array(), row * width, width);
    }
}
