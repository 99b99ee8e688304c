package io.sluice.doris.rows;

import com.google.flatbuffers.FlatBufferBuilder;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.ArrayType;
import io.sluice.core.type.DataType.BoolType;
import io.sluice.core.type.DataType.DateTimeType;
import io.sluice.core.type.DataType.DateType;
import io.sluice.core.type.DataType.DecimalType;
import io.sluice.core.type.DataType.FloatType;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.type.DataType.MapType;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;

/** The Arrow type in which Doris expects each of its own. It converts nothing, and would take another's bytes as they are. */
record ArrowSchema(FlatBufferBuilder builder) {
    /** Doris turns every timestamp into a wall-clock time in this zone, whatever the load's or the column's. */
    static final ZoneOffset ZONE = ZoneOffset.ofHours(8);

    private record Typed(byte kind, int offset) {}

    int of(List<Cells> columns) {
        int fields = Schema.createFieldsVector(builder, fields(columns));
        return Schema.createSchema(builder, Endianness.Little, fields, 0, 0);
    }

    static int decimalBytes(DecimalType type) {
        return Math.max(16, type.widthBytes());
    }

    private int[] fields(List<Cells> all) {
        return all.stream().mapToInt(cells -> field(cells, true)).toArray();
    }

    private int field(Cells cells, boolean nullable) {
        int[] children = cells.type instanceof MapType
                ? new int[] {
                    field(
                            "entries",
                            false,
                            bare(Type.Struct_),
                            field(cells.children.get(0), false),
                            field(cells.children.get(1), true))
                }
                : fields(cells.children);
        return field(cells.name, nullable, typed(cells.type), children);
    }

    private int field(String name, boolean nullable, Typed type, int... children) {
        int list = Field.createChildrenVector(builder, children);
        return Field.createField(builder, builder.createString(name), nullable, type.kind, type.offset, 0, list, 0);
    }

    private Typed typed(DataType type) {
        if (type instanceof IntegerType integer && integer.widthBytes() <= 8) {
            return new Typed(Type.Int, Int.createInt(builder, 8 * integer.widthBytes(), true));
        }
        if (type instanceof FloatType real) {
            return new Typed(
                    Type.FloatingPoint,
                    FloatingPoint.createFloatingPoint(
                            builder, real.widthBytes() == 4 ? Precision.SINGLE : Precision.DOUBLE));
        }
        if (type instanceof DecimalType decimal) {
            return new Typed(
                    Type.Decimal,
                    Decimal.createDecimal(builder, decimal.precision(), decimal.scale(), 8 * decimalBytes(decimal)));
        }
        if (type instanceof DateType) {
            return new Typed(Type.Date, Date.createDate(builder, DateUnit.DAY));
        }
        if (type instanceof DateTimeType) {
            return new Typed(
                    Type.Timestamp,
                    Timestamp.createTimestamp(builder, TimeUnit.MICROSECOND, builder.createString(ZONE.getId())));
        }
        if (type.isScalar()) {
            return bare(type instanceof BoolType ? Type.Bool : Type.Utf8);
        }
        return bare(type instanceof ArrayType ? Type.List : type instanceof MapType ? Type.Map : Type.Struct_);
    }

    /** A type without parameters is an empty table. */
    private Typed bare(byte kind) {
        builder.startTable(0);
        return new Typed(kind, builder.endTable());
    }
}
